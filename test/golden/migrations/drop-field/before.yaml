mcpgen: 1
name: shop
entities:
  item:
    indexes: [[note]]
    fields:
      name: string
      note: string?
