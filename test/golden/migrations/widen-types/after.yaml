mcpgen: 1
name: shop
entities:
  item:
    fields:
      stock: bigint
      price: decimal
      sold: datetime
