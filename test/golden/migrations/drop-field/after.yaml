# allow-drop: item.note
mcpgen: 1
name: shop
entities:
  item:
    fields:
      name: string
