import type { ComponentChildren } from "preact";
import type { Part, Rendered } from "../../src/dev/protocol.js";
import { isValues, parseExactJson } from "../../src/runtime/values/json.js";
import type { Outcome } from "../hooks.js";
import { counted } from "../wording.js";
import { Card, Failure, Measured } from "./small.js";
import { Table } from "./table.js";

/** A resource's contents or a prompt's messages. `children` stand there until they have come. */
export function RenderedCard(props: {
  title: string;
  outcome: Outcome<Rendered> | undefined;
  children: ComponentChildren;
}) {
  const { title, outcome, children } = props;
  if (!outcome) return <Card title={title}>{children}</Card>;
  if ("failure" in outcome)
    return (
      <Card title={title}>
        <Failure>{outcome.failure}</Failure>
      </Card>
    );
  return (
    <Card title={title} aside={<Measured of={outcome.value} />}>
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
