mcpgen: 1
name: shop
entities:
  item:
    fields:
      name: string
      label: { type: string, default: "it's new" }
      in_stock: { type: boolean, default: true }
