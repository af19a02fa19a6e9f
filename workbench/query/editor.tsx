import { useId, useRef, useState } from "preact/hooks";
import type { TableView } from "../../src/dev/protocol.js";
import { SchemaList } from "./schema.js";
import { completionsAt, tokensOf } from "./text.js";

interface Props {
  readonly tables: readonly TableView[];
  readonly text: string;
  /** The index that the last call's error points at. */
  readonly errorIndex: number | undefined;
  readonly change: (text: string) => void;
}

/** A text box with see-through text, over a coloured copy that also gives it its height. */
export function QueryEditor({ tables, text, errorIndex, change }: Props) {
  const id = useId();
  const box = useRef<HTMLTextAreaElement>(null);
  // Names are offered only while the user types, so that Tab otherwise leaves the box.
  const [caret, setCaret] = useState<number>();
  const { word, names } = completionsAt(text, caret ?? -1, tables);

  const insert = (name: string, replaced = "") => {
    const { current } = box;
    if (!current) return;
    const start = current.selectionStart - replaced.length;
    const gap = replaced === "" && /[\w"']$/.test(text.slice(0, start)) ? " " : "";
    current.focus();
    current.setRangeText(gap + name, start, current.selectionEnd, "end");
    setCaret(undefined);
    change(current.value);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const [first] = names;
    if (event.key !== "Tab" || event.shiftKey || first === undefined) return setCaret(undefined);
    event.preventDefault();
    insert(first, word);
  };
  return (
    <div class="query">
      <div class="field">
        <div class="caption">
          <label for={id}>sql</label>
          <small>Ctrl+Enter runs it. Tab takes the first name on offer.</small>
        </div>
        <div class="editor">
          <pre aria-hidden="true">
            {tokensOf(text).map(({ text: part, start, kind }) => {
              const isError =
                errorIndex !== undefined && errorIndex >= start && errorIndex < start + part.length;
              const Tag = isError ? "mark" : "span";
              return (
                <Tag key={start} class={kind}>
                  {part}
                </Tag>
              );
            })}
            {"\n"}
          </pre>
          <textarea
            id={id}
            ref={box}
            value={text}
            spellcheck={false}
            aria-required
            aria-invalid={errorIndex !== undefined}
            placeholder={`select * from ${tables[0]?.name}`}
            onInput={({ currentTarget }) => {
              change(currentTarget.value);
              setCaret(currentTarget.selectionStart);
            }}
            onKeyDown={onKeyDown}
            onPointerDown={() => setCaret(undefined)}
          />
        </div>
        <div role="group" aria-label="Names on offer" class="offers">
          {names.map((name) => (
            <button key={name} type="button" tabindex={-1} onClick={() => insert(name, word)}>
              {name}
            </button>
          ))}
        </div>
      </div>
      <SchemaList tables={tables} insert={insert} />
    </div>
  );
}
