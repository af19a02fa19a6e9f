mcpgen: 1
name: shop
entities:
  item:
    fields:
      width: { type: integer, renamedFrom: height }
      height: { type: integer, renamedFrom: width }
