import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";

export interface Entry {
  readonly name: string;
  readonly group: string;
  readonly note?: string;
}

const maxUnfiltered = 12;

/**
 * Renders a list beside the details of the selected item. In a narrow window, the list becomes a
 * menu.
 */
export function ListDetail(props: {
  view: string;
  entries: readonly Entry[];
  chosen: string;
  children: ComponentChildren;
}) {
  const { view, entries, chosen } = props;
  const [filter, setFilter] = useState("");
  const detail = useRef<HTMLDivElement>(null);
  const isFiltered = entries.length > maxUnfiltered;
  const found = entries.filter(
    ({ name }) => !isFiltered || name.toLowerCase().includes(filter.toLowerCase()),
  );
  const groups = [...new Set(found.map(({ group }) => group))];
  return (
    <div class="browser">
      <nav aria-label={`All ${view}`}>
        {isFiltered && (
          <input
            type="search"
            placeholder="Filter"
            aria-label={`Filter the ${view}`}
            value={filter}
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
        )}
        {groups.map((group) => (
          <div key={group}>
            <h2>{group}</h2>
            {found
              .filter((it) => it.group === group)
              .map(({ name, note }) => (
                // Focus moves to the details, so that the next Tab goes to the form and not to the
                // rest of the list.
                <a
                  key={name}
                  href={`#/${view}/${name}`}
                  title={name}
                  aria-current={name === chosen ? "true" : undefined}
                  onClick={() => detail.current?.focus()}
                >
                  <span>{name}</span> {note && <small>{note}</small>}
                </a>
              ))}
          </div>
        ))}
        {found.length === 0 && <p class="muted">No name matches.</p>}
      </nav>
      <select
        aria-label={`All ${view}`}
        value={chosen}
        onChange={(event) => (location.hash = `#/${view}/${event.currentTarget.value}`)}
      >
        {entries.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <div class="detail" ref={detail} tabindex={-1}>
        {props.children}
      </div>
    </div>
  );
}
