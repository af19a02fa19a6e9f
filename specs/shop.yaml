# yaml-language-server: $schema=../schema/spec.schema.json
mcpgen: 1
name: shop
description: A small shop's customers, products and orders.

entities:
  customer:
    data: data/customers.csv
    tools: [search]
    fields:
      name: string
      email: { type: email, unique: true }
      country: string
      spent:
        computed: sum(orders.total) filter (where orders.status <> 'cancelled')
        unit: EUR
    relations:
      orders: { from: order.customer_id, sort: -placed_on, limit: 5 }

  product:
    data: data/products.csv
    tools: [search]
    fields:
      name: string
      category: { enum: [coffee, tea, equipment] }
      price: { type: decimal, scale: 2, minimum: 0, unit: EUR }
      received: { type: integer, minimum: 0, description: All items ever delivered to the shop }
      stock:
        computed: received - coalesce(sum(lines.quantity) filter (where lines.order.status <> 'cancelled'), 0)
    relations:
      lines: order_line.product_id
    checks:
      - { rule: stock >= 0, message: There is not enough in stock. }

  order:
    data: data/orders.csv
    tools: []
    summary: [id, customer.name, placed_on, status, total]
    fields:
      customer_id: { ref: customer }
      placed_on: date
      status:
        enum: [open, shipped, cancelled]
        default: open
        transitions: { open: [shipped, cancelled] }
      total: { computed: sum(lines.amount), unit: EUR }
    relations:
      lines: order_line.order_id

  order_line:
    data: data/order_lines.csv
    tools: []
    fields:
      order_id: { ref: order, onDelete: cascade }
      product_id: { ref: product }
      quantity: { type: integer, minimum: 1 }
      unit_price: { type: decimal, scale: 2, minimum: 0, unit: EUR }
      amount: { computed: quantity * unit_price, unit: EUR }

tools:
  get_customer:
    get: customer
    returns: [name, email, country, spent, { orders: [id, placed_on, status, total] }]

  get_order:
    get: order
    returns: [id, customer.name, placed_on, status, total, { lines: [product.name, quantity, amount] }]

  search_orders:
    search: order
    filters: [customer_id, status, placed_on, lines.product.name]
    sort: [-placed_on, total]

  place_order:
    create: order
    with: [lines]
    fields: [customer_id, lines.product_id, lines.quantity]
    set: { placed_on: { auto: now }, lines.unit_price: { expression: product.price } }
    returns: [id, total, { lines: [product.name, quantity, amount] }]
    idempotent: true

  set_order_status: { update: order, fields: [status], required: [status], returns: [id, status] }

  receive_stock:
    update: product
    input: { amount: { type: integer, minimum: 1 } }
    set: { received: { expression: "received + :amount" } }
    returns: [id, name, stock]
    many: 100
    idempotent: true

  sales:
    description: What was sold, without cancelled orders.
    aggregate: order_line
    where: { order.status: { ne: cancelled } }
    filters: [order.placed_on, order.customer.country, product.category]
    groupBy: [order.placed_on.month, order.customer.name, order.customer.country, product.name, product.category]
    metrics: [amount, quantity]
    distinct: [order_id]
    examples:
      - input: { group_by: [product.name], sort: -sum_amount, limit: 1 }
        expect: { items: [{ product.name: Burr grinder }] }

resources:
  order:
    uri: shop://orders/{order_id}
    entity: order
    returns: [id, status, total, { lines: [product.name, quantity] }]
