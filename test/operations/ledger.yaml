# Each call of `book` writes to two entities, so that half a write would show.
mcpgen: 1
name: ledger
storage: [sqlite, postgres, file]

entities:
  entry:
    tools: crud
    data: ledger.json
    fields:
      label: { type: string, unique: true }
      amount: { type: integer, default: 0 }
      memo: text?
  receipt:
    data: ledger.json
    fields: { label: string }
  copy:
    tools: crud
    data: copies.json
    fields: { memo: text }

tools:
  book:
    custom: true
    description: Adds an entry and its receipt.
    writes: true
    input: { label: string, memo: text?, copy: text?, pause_ms: integer? }
    output: { id: integer, pid: integer }

resources:
  entry: { uri: "entry://{entry_id}", entity: entry }
