import type { ServerView, ToolView } from "../../src/dev/protocol.js";
import { counted, formatNumber } from "../format.js";
import { Card } from "../parts/common.js";

interface Bar {
  readonly tool: string;
  /** The bar's segments, in the order of the legend. */
  readonly parts: readonly number[];
  readonly total: number;
  readonly note?: string;
}

function listingBar({ name, tokens: { description, shown, whole } }: ToolView): Bar {
  return { tool: name, parts: [description, shown - description, whole - shown], total: shown };
}

const listingLegend = [
  "Description",
  "Name and input schema",
  "Output schema and annotations (sent, but hosts keep them from the model)",
];

export function Tokens({ server: { tools, cost, instructions, role } }: { server: ServerView }) {
  const { toolList, budget, results, tokenizer } = cost;
  const unlisted = tools.filter(({ isListed }) => !isListed);
  const largest = results.toSorted((a, b) => b.tokens - a.tokens)[0];
  const resultBars = results.map(({ tool, tokens, rows, source, fields }) => ({
    tool,
    parts: [tokens],
    total: tokens,
    note: [
      `${rows === undefined ? "One record" : counted(rows, "row")} from ${source === "data" ? "the data files" : "samples"}`,
      fields
        .slice(0, 3)
        .map(({ name, saves }) => `${name} (${formatNumber(saves)})`)
        .join(", "),
    ]
      .filter(Boolean)
      .join("; most go to "),
  }));
  return (
    <div class="sheet">
      <header class="about">
        <h1>Where the tokens go</h1>
        <p>
          Counted with <code>{tokenizer}</code>. A model pays for the tool list and the instructions
          in every conversation, and for a result with each call.
          {role !== undefined && ` These are the figures for the role ${role}.`}
        </p>
      </header>
      <div class="figures">
        <Figure
          title="Tool list"
          tokens={toolList.shown}
          budget={budget.toolList}
          note={`${formatNumber(toolList.whole)} as sent`}
        />
        <Figure title="Instructions" tokens={cost.instructions} note="given once, at the start" />
        {largest && (
          <Figure
            title="Largest result"
            tokens={largest.tokens}
            budget={budget.result}
            note={largest.tool}
          />
        )}
      </div>
      <Chart
        title="Tool list"
        legend={listingLegend}
        bars={tools.filter(({ isListed }) => isListed).map(listingBar)}
      />
      <Chart title="Tools found on demand" legend={listingLegend} bars={unlisted.map(listingBar)} />
      <Chart title="A default result" legend={[]} bars={resultBars} />
      <Card title="Instructions">
        <pre class="exact">{instructions}</pre>
      </Card>
    </div>
  );
}

function Figure({
  title,
  tokens,
  budget,
  note,
}: {
  title: string;
  tokens: number;
  budget?: number | undefined;
  note: string;
}) {
  return (
    <div class="card">
      <span class="muted">{title}</span>
      <span>
        <strong>{formatNumber(tokens)}</strong> tokens{" "}
        {budget !== undefined && (
          <span class={tokens > budget ? "badge bad" : "badge good"}>
            {tokens > budget ? "over" : "within"} {formatNumber(budget)}
          </span>
        )}
      </span>
      <span class="muted">{note}</span>
    </div>
  );
}

function Chart({ title, legend, bars }: { title: string; legend: string[]; bars: Bar[] }) {
  if (bars.length === 0) return null;
  const longest = Math.max(...bars.map(({ parts }) => parts.reduce((sum, it) => sum + it)));
  return (
    <Card title={title}>
      {legend.length > 0 && (
        <ul class="legend">
          {legend.map((name, at) => (
            <li key={name}>
              <i class={`series-${at}`} />
              {name}
            </li>
          ))}
        </ul>
      )}
      <ul class="chart">
        {bars
          .toSorted((a, b) => b.total - a.total)
          .map(({ tool, parts, total, note }) => (
            <li key={tool}>
              <a href={`#/tools/${tool}`} title={tool}>
                {tool}
              </a>
              <strong>{formatNumber(total)}</strong>
              <span class="bar">
                {parts.map((part, at) => (
                  <i
                    key={at}
                    class={`series-${at}`}
                    title={`${legend[at] ?? tool}: ${formatNumber(part)}`}
                    style={{ width: `${(100 * part) / longest}%` }}
                  />
                ))}
              </span>
              {note && <small>{note}</small>}
            </li>
          ))}
      </ul>
    </Card>
  );
}
