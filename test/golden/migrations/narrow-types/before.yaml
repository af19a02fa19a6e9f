mcpgen: 1
name: shop
entities:
  item:
    fields:
      stock: string?
      weight: decimal?
