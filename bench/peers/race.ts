import type { ChildProcess } from "node:child_process";
import { listening, overHttp, overStdio, stop } from "../support/clients.js";
import type { Call } from "./calls.js";
import type { Contender } from "./contenders.js";

const [warmUpMs, turnMs, turns, httpCallers] = [1000, 250, 8, 16];

/** A started server, and a function for each of its callers that makes one call. */
export interface Entrant {
  readonly child: ChildProcess;
  readonly callers: readonly (() => Promise<unknown>)[];
}

export async function stdioEntrant(contender: Contender, call: Call): Promise<Entrant> {
  const { child, send } = await overStdio(contender.stdio, contender.cwd);
  return { child, callers: [() => call(send, contender)] };
}

export async function httpEntrant(
  contender: Contender,
  call: Call,
  revision: string,
  tokenOf?: (caller: number) => Promise<string>,
): Promise<Entrant> {
  const { child, port } = await listening(contender.http, contender.cwd);
  const sends = await Promise.all(
    Array.from({ length: httpCallers }, async (_, at) =>
      overHttp(port, revision, await tokenOf?.(at)),
    ),
  );
  return { child, callers: sends.map((send) => () => call(send, contender)) };
}

/** Each caller makes one call after another. */
async function perSecond({ callers }: Entrant, ms: number): Promise<number> {
  let count = 0;
  const start = performance.now();
  await Promise.all(
    callers.map(async (call) => {
      for (; performance.now() - start < ms; count++) await call();
    }),
  );
  return (count / (performance.now() - start)) * 1000;
}

/**
 * Starts new servers, and returns the calls per second of each. The machine's speed drifts from
 * second to second, so they take short turns.
 */
export async function race(starts: readonly (() => Promise<Entrant>)[]): Promise<number[]> {
  const entrants: Entrant[] = [];
  try {
    for (const start of starts) entrants.push(await start());
    for (const entrant of entrants) await perSecond(entrant, warmUpMs);
    const rates = entrants.map(() => 0);
    for (let turn = 0; turn < turns; turn++)
      for (const [at, entrant] of entrants.entries())
        rates[at] = (rates[at] ?? 0) + (await perSecond(entrant, turnMs)) / turns;
    return rates;
  } finally {
    for (const { child } of entrants) await stop(child);
  }
}
