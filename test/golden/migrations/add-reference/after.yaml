mcpgen: 1
name: shop
entities:
  maker:
    fields:
      name: string
  item:
    fields:
      name: string
      maker: { ref: maker, optional: true, onDelete: clear }
