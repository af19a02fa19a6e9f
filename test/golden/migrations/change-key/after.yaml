mcpgen: 1
name: shop
entities:
  item:
    key: [sku, region]
    fields:
      sku: string
      region: string
