import { useState } from "preact/hooks";
import type { Called } from "../../src/dev/protocol.js";
import type { Json, Values } from "../../src/runtime/values/json.js";
import type { Outcome } from "../hooks.js";
import { Card, Choice, Copy, Empty, Failure, Measured, Prose } from "../parts/small.js";
import { rowsOf, Table } from "../parts/table.js";
import { counted, figure } from "../wording.js";

/** One call, and its place among the pages that were turned to reach it. */
export interface Page {
  readonly input: Values;
  readonly outcome: Outcome<Called>;
  /** The start of the server that answered. */
  readonly run: number;
  readonly before: Page | undefined;
}

interface Props {
  readonly page: Page | undefined;
  readonly run: number;
  readonly next: (cursor: Json) => void;
  readonly back: () => void;
}

function resultOf({ outcome }: Page): Values {
  return ("value" in outcome && outcome.value.result) || {};
}

export function Result({ page, ...props }: Props) {
  const [chosen, choose] = useState("Table");
  if (!page)
    return (
      <Card title="Result">
        <Empty title="No call yet">
          Call the tool to see what a model gets, and how many tokens that takes.
        </Empty>
      </Card>
    );
  if ("failure" in page.outcome)
    return (
      <Card title="Result">
        <Failure>{page.outcome.failure}</Failure>
      </Card>
    );
  const { text, result, isError, example } = page.outcome.value;
  const options = [result && "Table", "Model's text", example && "Example"].filter(
    (it) => it !== undefined,
  );
  const shown = options.includes(chosen) ? chosen : "Model's text";
  const hint = result && rowsOf(result) && result["hint"];
  const aside = (
    <>
      {isError && <span class="badge bad">error</span>}
      {page.run !== props.run && <span class="badge warn">before the reload</span>}
      <Measured of={page.outcome.value} />
    </>
  );
  return (
    <Card title="Result" aside={aside}>
      <div class="toolbar">
        <Choice label="How to show the result" options={options} chosen={shown} choose={choose} />
        {example && (
          <Copy label="Copy as example" text={example.yaml} copied={() => choose("Example")} />
        )}
      </div>
      {shown === "Table" && result && <Table result={result} />}
      {shown === "Table" && typeof hint === "string" && <p class="callout">{hint}</p>}
      {shown === "Model's text" && (
        <pre class={isError ? "exact bad" : "exact"} tabindex={0}>
          {text}
        </pre>
      )}
      {shown === "Example" && example && (
        <>
          <pre class="exact yaml" tabindex={0}>
            {example.yaml}
          </pre>
          <p class="help">
            <Prose text={example.advice} />
          </p>
        </>
      )}
      <Pager page={page} {...props} />
    </Card>
  );
}

function Pager({ page, next, back }: Props & { page: Page }) {
  const [result, pages] = [resultOf(page), [page]];
  const count = rowsOf(result)?.length;
  if (!count && !page.before) return null;
  for (let it = page.before; it; it = it.before) pages.unshift(it);
  const last = pages.reduce((sum, it) => sum + (rowsOf(resultOf(it))?.length ?? 0), 0);
  // Only the first page says how many there are.
  const { total } = resultOf(pages[0] ?? page);
  const { next_cursor: cursor } = result;
  const isPaged = pages.length > 1 || cursor !== undefined;
  const range =
    isPaged && count
      ? `Rows ${figure(last - count + 1)}–${figure(last)}`
      : counted(count ?? 0, "row");
  return (
    <div class="toolbar pager">
      <span class="muted">
        {range}
        {isPaged && typeof total === "number" && ` of ${figure(total)}`}
      </span>
      {isPaged && (
        <span class="actions">
          <button disabled={!page.before} onClick={back}>
            Previous
          </button>
          <button disabled={cursor === undefined} onClick={() => next(cursor ?? null)}>
            Next page
          </button>
        </span>
      )}
    </div>
  );
}
