import type { ComponentChildren } from "preact";
import type { Part } from "../../src/dev/protocol.js";
import { isValues, parseExactJson } from "../../src/runtime/values/json.js";
import { counted } from "../format.js";
import type { Answer } from "./answers.js";
import { Card, Failure, TokensAndTime } from "./common.js";
import { StaleBadge } from "./stale-badge.js";
import { Table } from "./table.js";

/**
 * Renders a resource's contents or a prompt's messages. `children` are shown until those arrive.
 */
export function RenderedCard(props: {
  title: string;
  answer: Answer | undefined;
  /** What the form would request now. */
  current: string;
  children: ComponentChildren;
}) {
  const { title, answer, current, children } = props;
  if (!answer) return <Card title={title}>{children}</Card>;
  const { outcome, requested, run } = answer;
  const aside = (
    <>
      <StaleBadge run={run} />
      {"value" in outcome && <TokensAndTime of={outcome.value} />}
    </>
  );
  const origin = requested !== current && (
    <p class="callout warn">
      This is for <code>{requested}</code>, not for what the form holds now.
    </p>
  );
  if ("failure" in outcome)
    return (
      <Card title={title} aside={aside}>
        {origin}
        <Failure>{outcome.failure}</Failure>
      </Card>
    );
  return (
    <Card title={title} aside={aside}>
      {origin}
      {outcome.value.parts.map((part, at) => (
        <div key={at} class="part">
          <h3>{part.label}</h3>
          <Body part={part} />
        </div>
      ))}
    </Card>
  );
}

function Body({ part: { text, blob = "", mimeType = "binary data", label } }: { part: Part }) {
  if (text === undefined && mimeType.startsWith("image/"))
    return <img src={`data:${mimeType};base64,${blob}`} alt={label} />;
  if (text === undefined)
    return (
      <p class="none">
        {counted(atob(blob).length, "byte")} of {mimeType}
      </p>
    );
  const record = mimeType === "application/json" ? parseExactJson(text) : undefined;
  return (
    <>
      {isValues(record) && <Table result={record} />}
      <pre class="exact">{text}</pre>
    </>
  );
}
