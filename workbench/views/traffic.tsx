import { useState } from "preact/hooks";
import type { Message } from "../../src/dev/protocol.js";
import { parseExactJson } from "../../src/runtime/values/json.js";
import { formatTime } from "../format.js";
import { send } from "../host.js";
import { Empty } from "../parts/common.js";

const directions: Record<Message["direction"], string> = {
  sent: "→ server",
  received: "← server",
  log: "log",
};

export function Traffic({ messages }: { messages: readonly Message[] }) {
  const [filter, setFilter] = useState("");
  const found = messages.filter(({ summary, text }) =>
    `${summary} ${text}`.toLowerCase().includes(filter.toLowerCase()),
  );
  return (
    <div class="sheet">
      <header class="about">
        <h1>Traffic</h1>
        <p>
          The JSON-RPC messages between the client and the server, and the server's log. The newest
          is first.
        </p>
      </header>
      <div class="actions">
        <input
          type="search"
          placeholder="Filter"
          aria-label="Filter the messages"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        <button onClick={() => send("clear", {})}>Clear</button>
      </div>
      <div class="card traffic">
        {found.toReversed().map((message) => (
          <Line key={message.id} message={message} />
        ))}
        {found.length === 0 && (
          <Empty title={messages.length > 0 ? "No message matches" : "No messages"}>
            Calls, reads and notifications appear here as they happen.
          </Empty>
        )}
      </div>
    </div>
  );
}

function Line({ message: { time, direction, summary, isError, text } }: { message: Message }) {
  const [isOpen, setOpen] = useState(false);
  const value = isOpen ? parseExactJson(text) : undefined;
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <time>{formatTime(time)}</time>
        <span class={`badge ${direction}`}>{directions[direction]}</span>
        <code class={isError ? "failed" : undefined}>{summary}</code>
      </summary>
      {isOpen && (
        <pre class="exact" tabindex={0}>
          {value === undefined ? text : JSON.stringify(value, undefined, 2)}
        </pre>
      )}
    </details>
  );
}
