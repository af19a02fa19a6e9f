# allow-drop: item.stock
# allow-drop: item.weight
mcpgen: 1
name: shop
entities:
  item:
    fields:
      stock: integer?
      weight: number?
