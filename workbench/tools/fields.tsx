import { useId } from "preact/hooks";
import type { JsonSchema } from "../../src/runtime/values/json-schema.js";
import { textOf } from "../../src/runtime/values/json.js";
import { controlOf, type Draft, linesIn } from "./draft.js";

interface Props {
  readonly schema: JsonSchema;
  readonly draft: Draft;
  readonly change: (path: string, text: string) => void;
  readonly prefix?: string;
}

/** A control for each property of an object. */
export function Fields({
  schema: { properties = {}, required = [] },
  prefix = "",
  ...rest
}: Props) {
  return (
    <div class="fields">
      {Object.entries(properties).map(([name, schema]) => (
        <Field
          key={name}
          {...rest}
          schema={schema}
          name={name}
          path={prefix + name}
          isRequired={required.includes(name)}
        />
      ))}
    </div>
  );
}

function typeOf({ type, format, items, enum: choices }: JsonSchema): string {
  return items ? `${typeOf(items)}[]` : choices ? "enum" : (format ?? type ?? "any");
}

function Field({
  schema,
  draft,
  change,
  name,
  path,
  isRequired,
}: Props & { name: string; path: string; isRequired: boolean }) {
  const id = useId();
  const control = controlOf(schema);
  const text = draft.get(path) ?? "";
  const marks = (
    <>
      <small>{typeOf(schema)}</small>
      {isRequired && <small class="required">required</small>}
    </>
  );
  const help = schema.description && (
    <p id={`${id}-help`} class="help">
      {schema.description}
    </p>
  );
  if (control === "group" || control === "ticks")
    return (
      <div role="group" aria-labelledby={id} class={`field wide ${control}`}>
        <div class="caption">
          <span id={id}>{name}</span>
          {marks}
        </div>
        {control === "group" ? (
          <Fields schema={schema} draft={draft} change={change} prefix={`${path}.`} />
        ) : (
          <Checkboxes
            choices={schema.items?.enum ?? []}
            checked={linesIn(text)}
            onChange={(all) => change(path, all.join("\n"))}
          />
        )}
        {help}
      </div>
    );

  const defaultText = schema.default === undefined ? "" : textOf(schema.default);
  const common = {
    id,
    value: text,
    "aria-required": isRequired,
    "aria-describedby": help ? `${id}-help` : undefined,
    onInput: (event: { currentTarget: { value: string } }) =>
      change(path, event.currentTarget.value),
  };
  // A single-line input would hide the line breaks in its text.
  const isLong = control === "lines" || control === "json" || text.includes("\n");
  const choices = schema.enum ?? ["true", "false"];
  return (
    <div class={isLong ? "field wide" : "field"}>
      <div class="caption">
        <label for={id}>{name}</label>
        {marks}
      </div>
      {control === "menu" ? (
        <select {...common} class={text === "" ? "unset" : undefined}>
          <option value="">{defaultText ? "default" : "not given"}</option>
          {withChosen(choices, text === "" ? [] : [text]).map(({ value, label }) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      ) : isLong ? (
        <textarea
          {...common}
          rows={3}
          spellcheck={false}
          placeholder={control === "json" ? outlineOf(schema) : "One item a line"}
        />
      ) : (
        <input {...common} placeholder={defaultText} autocomplete="off" spellcheck={false} />
      )}
      {help}
    </div>
  );
}

/** A chosen value is sent even when the spec does not offer it, so it stays visible. */
function withChosen(choices: readonly string[], chosen: readonly string[]) {
  return [...new Set([...choices, ...chosen])].map((value) => ({
    value,
    label: choices.includes(value) ? value : `${value} (not in the spec)`,
  }));
}

/** Shows the shape of the JSON that is expected. */
function outlineOf(schema: JsonSchema): string {
  if (schema.items) return `[${outlineOf(schema.items)}]`;
  if (schema.type !== "object") return typeOf(schema);
  const parts = Object.entries(schema.properties ?? {}).map(
    ([name, it]) => `"${name}": ${outlineOf(it)}`,
  );
  return `{ ${parts.join(", ") || "…"} }`;
}

function Checkboxes({
  choices,
  checked,
  onChange,
}: {
  choices: string[];
  checked: string[];
  onChange: (all: string[]) => void;
}) {
  return (
    <div class="chips">
      {withChosen(choices, checked).map(({ value: choice, label }) => (
        <label key={choice}>
          <input
            type="checkbox"
            checked={checked.includes(choice)}
            onChange={({ currentTarget }) =>
              onChange(
                currentTarget.checked
                  ? [...checked, choice]
                  : checked.filter((it) => it !== choice),
              )
            }
          />
          {label}
        </label>
      ))}
    </div>
  );
}
