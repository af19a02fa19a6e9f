mcpgen: 1
name: shop
entities:
  item:
    fields:
      tag: { type: string, list: true, optional: true }
