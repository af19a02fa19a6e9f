# yaml-language-server: $schema=../schema/spec.schema.json
mcpgen: 1
name: booking
description: A guesthouse's rooms and their bookings.

entities:
  room:
    data: data/rooms.csv
    tools: [search]
    fields:
      number: { type: string, unique: true }
      beds: { type: integer, minimum: 1 }
      photo: image?

  booking:
    data: data/bookings.csv
    tools: [update, delete, restore]
    softDelete: deleted_at
    fields:
      room_id: { ref: room }
      guest: string
      people: { type: integer, minimum: 1 }
      check_in: date
      check_out: date
      status:
        enum: [draft, confirmed, cancelled]
        default: draft
        transitions: { draft: [confirmed, cancelled], confirmed: [cancelled] }
      deleted_at: datetime?
    checks:
      - { rule: check_out > check_in, message: A stay is at least one night. }
      - { rule: people <= room.beds, message: The room has too few beds. }
    noOverlap:
      - { per: [room_id], from: check_in, to: check_out, where: { status: { ne: cancelled } } }

tools:
  get_room: { get: room, returns: [id, number, beds, photo] }

  sync_rooms: { upsert: room, by: number, many: 100 }

  search_bookings:
    search: booking
    filters: [room_id, status, check_in, check_out]
    sort: [check_in]

  book_room:
    create: booking
    fields: [room_id, guest, people, check_in, check_out]
    idempotent: true
    examples:
      - input: { room_id: 1, guest: Guest D, people: 1, check_in: 2026-07-03, check_out: 2026-07-06 }
        error: conflict
      - input: { room_id: 1, guest: Guest D, people: 1, check_in: 2026-07-04, check_out: 2026-07-06 }
        expect: { status: draft }
