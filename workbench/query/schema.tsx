import type { TableView } from "../../src/dev/protocol.js";

interface Props {
  readonly tables: readonly TableView[];
  readonly insert: (name: string) => void;
}

/** With more tables than this, each starts folded. */
const maxUnfolded = 4;

export function SchemaList({ tables, insert }: Props) {
  return (
    <div role="group" aria-label="Tables" class="schema">
      {tables.map(({ name, columns }) => (
        <details key={name} open={tables.length <= maxUnfolded}>
          <summary>{name}</summary>
          {columns.map((column) => (
            <div key={column.name}>
              <button type="button" class="quiet" onClick={() => insert(column.name)}>
                {column.name}
              </button>
              <small title={column.type}>{column.type}</small>
            </div>
          ))}
        </details>
      ))}
    </div>
  );
}
