mcpgen: 1
name: shop
entities:
  item:
    fields:
      sizes: { list: true, fields: { name: { type: string, renamedFrom: label } } }
