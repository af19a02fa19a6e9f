mcpgen: 1
name: shop
entities:
  item:
    indexes: [[region]]
    unique: [[name, region]]
    fields:
      name: string
      region: string
