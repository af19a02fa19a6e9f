mcpgen: 1
name: shop
entities:
  item:
    fields:
      tag: string?
