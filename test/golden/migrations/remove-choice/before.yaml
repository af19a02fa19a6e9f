mcpgen: 1
name: shop
entities:
  item:
    fields:
      status: { enum: [draft, sold, lost] }
