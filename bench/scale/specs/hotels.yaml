mcpgen: 1
name: hotels
storage: [sqlite, postgres]

entities:
  hotel:
    tools: [get]
    fields: { name: string, city: string, price: integer }

tools:
  search_hotels:
    search: hotel
    query: false
    sort: [price]
    filters:
      city: { required: true }
      max_price: { field: price, op: lte }
  find_hotels: { search: hotel, query: [name], sort: [id], filters: [] }
