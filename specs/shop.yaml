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

  order:
    data: data/orders.csv
    tools: []
    summary: [id, customer.name, placed_on, status, total]
    fields:
      customer_id: { ref: customer }
      placed_on: date
      status: { enum: [open, shipped, cancelled], default: open }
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
