# allow-drop: item.address.fax
mcpgen: 1
name: shop
entities:
  item:
    fields:
      address:
        fields:
          city: { type: string, renamedFrom: town }
          country: { type: string, default: NL }
