mcpgen: 1
name: shop
entities:
  product:
    renamedFrom: item
    fields:
      name: string
  review:
    fields:
      item: { ref: product }
