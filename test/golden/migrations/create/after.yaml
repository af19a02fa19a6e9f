mcpgen: 1
name: shop
entities:
  customer:
    fields:
      id: { type: uuid, auto: uuid }
      email: { type: email, unique: true }
      joined_at: { type: datetime, auto: created }
  order:
    indexes: [[status, due]]
    fields:
      customer: { ref: customer, onDelete: cascade }
      status: { enum: [open, paid], default: open }
      total: { type: decimal, scale: 2 }
      weight: number?
      serial: bigint?
      is_gift: boolean
      due: date
      tags: { type: string, list: true }
      receipt: bytes?
      extra: json?
      address: { fields: { city: string } }
