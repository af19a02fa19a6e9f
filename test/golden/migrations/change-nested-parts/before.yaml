mcpgen: 1
name: shop
entities:
  item:
    fields:
      address: { fields: { town: string, fax: string? } }
