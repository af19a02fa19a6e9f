import type { ToolView } from "../../src/dev/protocol.js";
import { isValues, parseExactJson, type Values } from "../../src/runtime/values/json.js";
import { rootOf } from "../../src/runtime/values/paths.js";
import { createKeyedState } from "../hooks.js";
import { Card, Choice, Failure } from "../parts/common.js";
import { QueryEditor } from "../query/editor.js";
import { errorIndexIn } from "../query/text.js";
import { argumentsOf, type Draft, split } from "./draft.js";
import { Fields } from "./fields.js";

interface FormState {
  readonly draft: Draft;
  /** The arguments that no control can hold. They are listed above the controls, and sent too. */
  readonly rest: Values;
  /** The arguments as JSON. While this is set, it replaces `draft` and `rest`. */
  readonly json: string | undefined;
  readonly isInvalid: boolean;
}

const useForm = createKeyedState<FormState>({
  draft: new Map(),
  rest: {},
  json: undefined,
  isInvalid: false,
});

/** A call that failed, and the error's text. */
export interface Refusal {
  readonly input: Values;
  readonly text: string;
}

interface Props {
  readonly tool: ToolView;
  readonly refusal: Refusal | undefined;
  readonly call: (input: Values) => void;
  /** Present while a call is under way. */
  readonly cancel: (() => void) | undefined;
}

export function Form({
  tool: { name, inputSchema: schema, examples, obstacle, tables },
  refusal,
  call,
  cancel,
}: Props) {
  const [{ draft, rest, json, isInvalid }, update] = useForm(name);
  const withInput = (use: (input: Values) => void) => {
    const input =
      json === undefined ? { ...argumentsOf(schema, draft), ...rest } : parseExactJson(json);
    update({ isInvalid: !isValues(input) });
    if (isValues(input)) use(input);
  };
  const fill = (input: Values, asJson: boolean) =>
    update({
      ...split(schema, input),
      isInvalid: false,
      json: asJson ? JSON.stringify(input, undefined, 2) : undefined,
    });
  const without = (argument: string) =>
    Object.fromEntries(Object.entries(rest).filter(([it]) => it !== argument));
  const change = (path: string, text: string) =>
    update({ draft: new Map(draft).set(path, text), rest: without(rootOf(path)) });
  const submit = (event: Event) => {
    event.preventDefault();
    if (!cancel && obstacle === undefined) withInput(call);
  };
  const sql = draft.get("sql") ?? "";
  const mode = (
    <Choice
      label="How to give the arguments"
      options={["Form", "JSON"]}
      chosen={json === undefined ? "Form" : "JSON"}
      choose={(it) => withInput((input) => fill(input, it === "JSON"))}
    />
  );
  return (
    <Card title="Arguments" aside={mode}>
      <form
        onSubmit={submit}
        onKeyDown={(event) =>
          event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(event)
        }
      >
        {json === undefined && (
          <ExtraArguments rest={rest} remove={(it) => update({ rest: without(it) })} />
        )}
        {json !== undefined ? (
          <textarea
            aria-label="Arguments as JSON"
            rows={10}
            spellcheck={false}
            value={json}
            onInput={(event) => update({ json: event.currentTarget.value })}
          />
        ) : tables ? (
          <QueryEditor
            tables={tables}
            text={sql}
            errorIndex={refusal?.input["sql"] === sql ? errorIndexIn(sql, refusal.text) : undefined}
            change={(text) => change("sql", text)}
          />
        ) : Object.keys(schema.properties ?? {}).length > 0 ? (
          <Fields schema={schema} draft={draft} change={change} />
        ) : (
          <p class="muted">This tool takes no arguments.</p>
        )}
        {isInvalid && (
          <Failure>This is not a JSON object, or it holds a number that would be rounded.</Failure>
        )}
        <div class="actions pinned">
          <button
            class="primary"
            disabled={obstacle !== undefined}
            aria-busy={cancel !== undefined}
          >
            Call
          </button>
          {cancel && (
            <button type="button" class="late" onClick={cancel}>
              Cancel
            </button>
          )}
          <span class="spacer" />
          {examples.map((input, at) => (
            <button
              key={at}
              type="button"
              class="quiet"
              title={JSON.stringify(input)}
              onClick={() => fill(input, json !== undefined)}
            >
              Example {at + 1}
            </button>
          ))}
          <button type="button" class="quiet" onClick={() => fill({}, json !== undefined)}>
            Clear
          </button>
        </div>
      </form>
    </Card>
  );
}

function ExtraArguments({ rest, remove }: { rest: Values; remove: (argument: string) => void }) {
  if (Object.keys(rest).length === 0) return null;
  return (
    <div role="group" aria-label="Also sent" class="callout warn">
      <strong>Also sent, because no control can hold it</strong>
      {Object.entries(rest).map(([argument, value]) => (
        <div key={argument} class="toolbar">
          <code>
            {argument}: {JSON.stringify(value)}
          </code>
          <button
            type="button"
            class="quiet"
            aria-label={`Remove ${argument}`}
            onClick={() => remove(argument)}
          >
            Remove
          </button>
        </div>
      ))}
    </div>
  );
}
