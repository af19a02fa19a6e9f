mcpgen: 1
name: events
storage: { type: [sqlite, postgres], path: events.db, managed: false }

entities:
  event:
    tools: [get]
    fields: { title: string, day: date, at: datetime, due: date?, rank: integer? }

tools:
  search_events:
    search: event
    query: false
    filters: [day, at]
    sort: [id, day, at, due, rank]
  skip_events:
    search: event
    query: false
    filters: []
    sort: [due, rank]
    returns: [id]
    limit: { default: 1000, max: 1000 }
