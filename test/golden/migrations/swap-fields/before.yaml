mcpgen: 1
name: shop
entities:
  item:
    fields:
      width: integer
      height: integer
