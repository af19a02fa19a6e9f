mcpgen: 1
name: shop
entities:
  item:
    indexes: [[name]]
    fields:
      name: string
      region: string
