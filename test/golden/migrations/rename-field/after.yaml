mcpgen: 1
name: shop
entities:
  item:
    fields:
      title: { type: string, unique: true, renamedFrom: name }
