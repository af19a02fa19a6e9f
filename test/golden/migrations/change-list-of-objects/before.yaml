mcpgen: 1
name: shop
entities:
  item:
    fields:
      sizes: { list: true, fields: { label: string } }
