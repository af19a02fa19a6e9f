mcpgen: 1
name: orders
storage: [sqlite, postgres]

entities:
  customer:
    tools: []
    fields: { name: string }
    relations:
      orders: order.customer_id
  product:
    tools: []
    fields: { name: string }
  order:
    tools: []
    fields:
      customer_id: { ref: customer }
      total: { computed: sum(lines.quantity * lines.unit_price) }
    relations:
      lines: line.order_id
      products: { from: line.order_id, through: product_id }
  line:
    tools: []
    fields:
      order_id: { ref: order }
      product_id: { ref: product }
      quantity: integer
      unit_price: { type: decimal, scale: 2 }

tools:
  search_orders:
    search: order
    returns: [id, total, { lines: [quantity, product.name] }, { products: [name] }]
    filters: [customer_id, lines.quantity]
    sort: [id]
  get_customer:
    get: customer
    returns: [name, { orders: [id, total, { lines: [quantity] }] }]
