mcpgen: 1
name: shop
entities:
  item:
    fields:
      name: string
  review:
    fields:
      item: { ref: item }
