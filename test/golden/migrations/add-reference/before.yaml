mcpgen: 1
name: shop
entities:
  maker:
    fields:
      name: string
  item:
    fields:
      name: string
