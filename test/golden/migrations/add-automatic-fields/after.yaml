mcpgen: 1
name: shop
entities:
  item:
    fields:
      name: string
      code: { type: uuid, auto: uuid }
      created_at: { type: datetime, auto: created }
