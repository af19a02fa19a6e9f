import { useEffect, useState } from "preact/hooks";
import {
  type Actions,
  type Event,
  type Message,
  maxMessages,
  type State,
} from "../src/dev/protocol.js";

/** The request was sent, but its outcome is unknown. */
export class NoReplyError extends Error {}

export async function request<Name extends keyof Actions>(
  name: Name,
  input: Actions[Name]["input"],
  signal: AbortSignal | null = null,
): Promise<Actions[Name]["output"]> {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    body: JSON.stringify(input),
    signal,
  }).catch(() => {
    throw new NoReplyError(
      signal?.aborted ? "The call was cancelled." : "mcpgen dev does not answer.",
    );
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Sends an action whose effect arrives as an event. If it fails, the header already says why. */
export function send<Name extends "answer" | "restart" | "clear">(
  name: Name,
  input: Actions[Name]["input"],
): void {
  request(name, input).catch(() => undefined);
}

/** `replaced` means that a newer `mcpgen dev` has the port, and refuses this page's token. */
export type ConnectionStatus = "open" | "lost" | "replaced";

/** Returns the latest state and traffic from `mcpgen dev`. */
export function useHost() {
  const [state, setState] = useState<State>();
  const [traffic, setTraffic] = useState<readonly Message[]>([]);
  const [connection, setConnection] = useState<ConnectionStatus>("open");
  useEffect(() => {
    const events = new EventSource("events");
    events.addEventListener("open", () => setConnection("open"));
    // A browser reconnects while nothing answers, and gives up once it is refused.
    events.addEventListener("error", () =>
      setConnection(events.readyState === EventSource.CLOSED ? "replaced" : "lost"),
    );
    events.addEventListener("message", ({ data }) => {
      const event: Event = JSON.parse(data);
      if ("state" in event) setState(event.state);
      else setTraffic((old) => [...(event.isAll ? [] : old), ...event.traffic].slice(-maxMessages));
    });
    return () => events.close();
  }, []);
  return { state, traffic, connection };
}
