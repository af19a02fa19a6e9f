mcpgen: 1
name: shop
entities:
  item:
    fields:
      status: { enum: [draft, canceled], renamedValues: { cancelled: canceled } }
      marks: { enum: [new, used], list: true, renamedValues: { old: used } }
