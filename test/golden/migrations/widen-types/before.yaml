mcpgen: 1
name: shop
entities:
  item:
    fields:
      stock: integer
      price: number
      sold: date
