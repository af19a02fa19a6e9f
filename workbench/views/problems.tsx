import type { Problem, State } from "../../src/dev/protocol.js";
import { counted } from "../format.js";
import { Empty, Prose } from "../parts/common.js";

export function Problems({ state: { problems, server } }: { state: State }) {
  if (problems.length === 0)
    return (
      <Empty title="No problems">The spec compiles, and the design rules have no findings.</Empty>
    );
  const errors = problems.filter(({ severity }) => severity === "error");
  const warnings = problems.filter(({ severity }) => severity === "warning");
  const counts = [
    errors.length > 0 && counted(errors.length, "error"),
    warnings.length > 0 && counted(warnings.length, "warning"),
  ];
  return (
    <div class="sheet">
      <header class="about">
        <h1>{counts.filter(Boolean).join(" and ")}</h1>
        <p>
          {server
            ? "This list follows your files as you save them."
            : "The server starts as soon as the errors are fixed."}
        </p>
      </header>
      {[...errors, ...warnings].map((problem, at) => (
        <Finding key={at} problem={problem} />
      ))}
    </div>
  );
}

function Finding({
  problem: { severity, code, message, hint, at, places, output },
}: {
  problem: Problem;
}) {
  const tone = severity === "error" ? "bad" : "warn";
  return (
    <article class={`card problem ${tone}`}>
      <div class="headline">
        <span class={`badge ${tone}`}>{severity}</span>
        <code class="muted">{code}</code>
      </div>
      <h2>
        <Prose text={message} />
      </h2>
      {hint && (
        <p class="hint">
          <Prose text={hint} />
        </p>
      )}
      {places.map(({ label, frame }, index) => (
        <figure key={index}>
          <figcaption>
            {index > 0 && "The other is at "}
            {label}
          </figcaption>
          {frame && (
            <pre class="frame" tabindex={0}>
              {frame.split("\n").map((line, number) => (
                <span
                  key={number}
                  class={
                    line.startsWith(">") ? "marked" : /^\s*\|/.test(line) ? "carets" : undefined
                  }
                >
                  {line}
                </span>
              ))}
            </pre>
          )}
        </figure>
      ))}
      {output && <pre class="exact">{output}</pre>}
      {at && (
        <p class="help">
          To accept it, add to <code>lint.ignore</code>:{" "}
          <code>{`{ rule: ${code}, at: ${at}, reason: … }`}</code>
        </p>
      )}
    </article>
  );
}
