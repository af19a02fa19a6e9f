import { useEffect, useState } from "preact/hooks";
import {
  type Actions,
  type Event,
  type Message,
  mostMessages,
  type State,
} from "../src/dev/protocol.js";

export async function ask<Name extends keyof Actions>(
  name: Name,
  input: Actions[Name]["input"],
  signal: AbortSignal | null = null,
): Promise<Actions[Name]["output"]> {
  const response = await fetch(`/api/${name}`, {
    method: "POST",
    body: JSON.stringify(input),
    signal,
  }).catch(() => {
    throw new Error(signal?.aborted ? "The call was cancelled." : "mcpgen dev does not answer.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** For an action whose effect arrives as an event. If it fails, the header already says why. */
export function tell<Name extends "answer" | "restart" | "clear">(
  name: Name,
  input: Actions[Name]["input"],
): void {
  ask(name, input).catch(() => undefined);
}

/** What `mcpgen dev` has said so far. */
export function useHost() {
  const [state, setState] = useState<State>();
  const [traffic, setTraffic] = useState<readonly Message[]>([]);
  const [isConnected, setConnected] = useState(true);
  useEffect(() => {
    const events = new EventSource("/events");
    events.addEventListener("open", () => setConnected(true));
    events.addEventListener("error", () => setConnected(false));
    events.addEventListener("message", ({ data }) => {
      const event: Event = JSON.parse(data);
      if ("state" in event) setState(event.state);
      else
        setTraffic((old) => [...(event.isAll ? [] : old), ...event.traffic].slice(-mostMessages));
    });
    return () => events.close();
  }, []);
  return { state, traffic, isConnected };
}
