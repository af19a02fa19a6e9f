mcpgen: 1
name: shop
entities:
  item:
    fields:
      status: { enum: [draft, cancelled] }
      marks: { enum: [new, old], list: true }
