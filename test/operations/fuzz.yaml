# Every type, in each place where a caller's text is parsed.
mcpgen: 1
name: owned
storage: { type: [sqlite, postgres], path: fuzz.db }

entities:
  box:
    key: code
    tools: crud
    fields:
      { code: string, size: { optional: true, fields: { width: number?, sealed: datetime? } } }
  thing:
    tools: [get, search, create, update, delete, aggregate]
    fields:
      name: string
      box_code: { ref: box, optional: true, onDelete: clear }
      count: integer?
      weight: number?
      serial: bigint?
      price: decimal?
      fragile: boolean?
      made: date?
      seen: datetime?
      shift: { type: datetime, zone: false, optional: true }
      token: uuid?
      owner: email?
      link: url?
      state: { enum: [new, used], optional: true }
      tags: { type: string, list: true, optional: true }
      scores: { type: integer, list: true, optional: true }
      photo: bytes?
      extra: json?
      parts: { list: true, optional: true, fields: { name: string, extra: json? } }
  remark:
    key: []
    tools: [search]
    fields: { text: string?, made: date? }

tools:
  sorted_things:
    search: thing
    sort:
      [
        name,
        count,
        weight,
        serial,
        price,
        fragile,
        made,
        seen,
        shift,
        token,
        state,
        box_code.size.width,
        box_code.size.sealed,
      ]
    filters:
      names: { field: name, op: in }
      part: { field: name, op: contains }
      start: { field: name, op: prefix }
      other: { field: price, op: ne }
      unseen: { field: seen, op: missing }
      width: { field: box_code.size.width, op: gte }
  echo:
    description: Gives its parameters back.
    sql: "select :name as name, :count as count, :price as price, :made as made, ':name' as mark -- :not"
    input: { name: string, count: integer?, price: decimal?, made: date? }
    output: { name: string, count: integer?, price: decimal?, made: date?, mark: string }
    one: true
  divide:
    description: Does sums that some numbers make impossible.
    sql: select cast(100 / :count as text) as share, cast(:serial * :serial as text) as square
    input: { count: integer, serial: bigint }
    output: { share: string?, square: string }

resources:
  box: { uri: "box://{code}", entity: box }
  things: { uri: "thing://{name}/{made}/{count}/{price}", entity: thing }
  thing: { uri: "thing://{token}/one?id={thing_id}", entity: thing }
