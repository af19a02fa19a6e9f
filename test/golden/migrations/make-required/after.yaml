# allow-drop: item.name
mcpgen: 1
name: shop
entities:
  item:
    fields:
      name: string
      stock: { type: integer, default: 0 }
