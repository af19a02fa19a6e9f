mcpgen: 1
name: shop
entities:
  maker:
    fields:
      name: string
  item:
    fields:
      maker: { ref: maker, onDelete: cascade }
