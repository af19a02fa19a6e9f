import type { State } from "../../src/dev/protocol.js";
import { counted } from "../format.js";
import { type ConnectionStatus, send } from "../host.js";

interface Props {
  readonly state: State;
  readonly view: string;
  readonly connection: ConnectionStatus;
}

function statusOf({ isLoading, server, hasStopped, isStale }: State, isConnected: boolean) {
  if (!isConnected) return { tone: "bad", text: "Disconnected" };
  if (isLoading) return { tone: "busy", text: server ? "Reloading" : "Starting" };
  if (!server || hasStopped) return { tone: "bad", text: "Not running" };
  return isStale ? { tone: "warn", text: "Out of date" } : { tone: "good", text: "Running" };
}

export function Header({ state, view, connection }: Props) {
  const isConnected = connection === "open";
  const { server, spec, problems } = state;
  const status = statusOf(state, isConnected);
  const hasErrors = problems.some(({ severity }) => severity === "error");
  const tabs = [
    { title: "Tools", count: server?.tools.length },
    { title: "Resources", count: server?.resources.length },
    { title: "Prompts", count: server?.prompts.length },
    { title: "Tokens" },
    { title: "Entities" },
    { title: "Traffic" },
    { title: "Problems", count: problems.length, tone: hasErrors ? "bad" : "warn" },
  ];
  return (
    <header class="top">
      <div class="identity">
        <img src="icon.svg" alt="mcpgen" width="26" height="26" />
        <strong>{server?.name ?? "mcpgen"}</strong>
        <span class="muted spec">{spec}</span>
        <span role="status" class={`badge status ${status.tone}`}>
          {status.text}
        </span>
        {server?.role !== undefined && <span class="badge">role: {server.role}</span>}
        {server?.claims.map((claim) => (
          <span key={claim} class="badge claim" title={`The caller's claim ${claim}`}>
            {claim}
          </span>
        ))}
        {server?.missingClaims.map((name) => (
          <span key={name} class="badge warn" title={`Start mcpgen dev with --claim ${name}=…`}>
            no claim {name}
          </span>
        ))}
        <span class="muted data">{server?.data}</span>
        <button
          title="Start the server again, on a new copy of the data"
          disabled={!isConnected}
          onClick={() => send("restart", {})}
        >
          Reset
        </button>
      </div>
      <nav aria-label="Views">
        {tabs.map(({ title, count, tone = "" }) => (
          <a
            key={title}
            href={`#/${title.toLowerCase()}`}
            aria-current={view === title.toLowerCase() ? "page" : undefined}
          >
            {title} {count ? <span class={`count ${tone}`}>{count}</span> : undefined}
          </a>
        ))}
      </nav>
      <Banner state={state} view={view} connection={connection} />
    </header>
  );
}

function Banner({ state, view, connection }: Props) {
  if (connection !== "open")
    return (
      <p role="alert" class="banner">
        <code>mcpgen dev</code>{" "}
        {connection === "lost"
          ? "has stopped, so this page is out of date. Start it again, and open the new address that it prints."
          : "was started again, so this page is out of date. Open the new address that it printed."}
      </p>
    );
  const errors = state.problems.filter(({ severity }) => severity === "error");
  if (!state.server || !(state.isStale || state.hasStopped)) return null;
  return (
    <p role="alert" class="banner">
      {state.hasStopped
        ? `The server has stopped${state.exitReason ? `: it ${state.exitReason}` : ""}. Reset starts it again.`
        : `Your last change has ${counted(errors.length, "error")}. The last good server is still running.`}{" "}
      {view !== "problems" && <a href="#/problems">Show why</a>}
    </p>
  );
}
