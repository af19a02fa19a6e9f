mcpgen: 1
name: shop
entities:
  item:
    key: sku
    fields:
      sku: string
      region: string
