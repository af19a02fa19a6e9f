# yaml-language-server: $schema=../schema/spec.schema.json
# The hotels, prices and forecasts in data/ are sample data, made up for this example.
mcpgen: 1
name: travel
description: Hotel prices and weather forecasts for choosing a holiday. All of it is sample data.
storage: file

entities:
  hotel:
    data: data/hotels.json
    summary: [id, name, category, price.low, price.high]
    fields:
      id: string
      name: string
      city: string
      category: { enum: [budget, midrange, luxury] }
      price:
        column: avgPriceRubPerNight_estimate
        unit: RUB per night
        fields: { low: integer, high: integer }
      currency: string
      lat: number
      lon: number
      address: string
      source: url?

  weather:
    description: The forecast for one city on one day.
    plural: weather
    key: [city, date]
    data: data/weather.json
    summary: [date, temperature, condition, precipitation_chance]
    fields:
      city: string
      date: date
      temperature: { type: number, unit: °C }
      feels_like: { type: number, unit: °C }
      humidity: { type: integer, unit: "%" }
      condition: string
      wind_speed: { type: number, unit: km/h }
      wind_direction: { enum: [N, NE, E, SE, S, SW, W, NW] }
      precipitation_chance: { type: integer, unit: "%" }
      uv_index: integer
      visibility: { type: number, unit: km }
      pressure: { type: integer, unit: hPa }
      updated_at: datetime

tools:
  search_hotels:
    search: hotel
    query: [name, address]
    sort: [price.low, name]
    filters:
      city: { field: city, required: true }
      category: { field: category }
      max_price: { field: price.low, op: lte }
    examples:
      - input: { city: Bangkok, category: luxury, max_price: 25000 }
        expect: { items: [{ name: The Peninsula Bangkok }] }

  search_weather:
    search: weather
    query: false
    sort: [date]
    filters: [city, date]

resources:
  hotel: { uri: "hotel://{city}/{hotel_id}", entity: hotel }
  weather: { uri: "weather://{city}/{date}", entity: weather }
  sights:
    uri: sights://Bangkok
    mimeType: text/markdown
    description: What to see in Bangkok.
    text: |
      - Grand Palace
      - Wat Arun
      - Chatuchak Market

prompts:
  plan_trip:
    description: Pick dry days and an affordable hotel in one city.
    arguments:
      city: { type: string, complete: hotel.city }
      budget: { type: integer, unit: RUB per night }
    text: Find the driest days in {{city}} and a hotel there under {{budget}} RUB a night.
