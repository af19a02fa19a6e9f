mcpgen: 1
name: shop
entities:
  item:
    fields:
      name: string
