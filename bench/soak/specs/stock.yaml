mcpgen: 1
name: stock
storage: [sqlite, postgres]
limits: { callsPerMinute: 1000000 }
audit: true
auth:
  keys:
    clerk: { env: CLERK_KEY }
    guest: { env: GUEST_KEY }

entities:
  item:
    tools: [get, search, create, update, delete, aggregate]
    fields:
      name: string
      shelf: string
      units: integer
      cost: integer?
    access:
      clerk: all
      guest: { can: [read, update], where: { units: { gte: 0 } }, hide: [cost] }

resources:
  item: { uri: "item://{item_id}", entity: item }
