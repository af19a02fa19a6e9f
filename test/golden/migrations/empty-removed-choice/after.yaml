# allow-drop: item.status
mcpgen: 1
name: shop
entities:
  item:
    fields:
      status: { enum: [draft, sold], optional: true }
