import { createInterface } from "node:readline";
import { printable } from "../diagnostics/frame.js";
import type { Person } from "../hosts/chat/toolbox.js";

export function hasTerminal(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/**
 * Reads one line, or returns undefined after Ctrl-D. The terminal is released between lines, so
 * Ctrl-C works.
 */
function readLine(prompt: string, history: string[] = []): Promise<string | undefined> {
  const reader = createInterface({ input: process.stdin, output: process.stderr, history });
  reader.once("SIGINT", () => {
    reader.close();
    process.kill(process.pid, "SIGINT");
  });
  return new Promise((resolve) => {
    reader.once("close", () => resolve(undefined));
    reader.question(prompt, (line) => {
      resolve(line);
      reader.close();
    });
  });
}

/** Yields the lines that are typed at the prompt or piped in. */
export async function* questions(): AsyncGenerator<string> {
  if (!hasTerminal()) return yield* createInterface({ input: process.stdin, crlfDelay: Infinity });
  const history: string[] = [];
  for (let line; (line = await readLine("\n> ", history)) !== undefined;) yield line;
}

async function askYesNo(question: string, withoutTerminal: string): Promise<boolean> {
  if (hasTerminal())
    return /^y(?:es)?$/i.test((await readLine(`${printable(question)} [y/N] `))?.trim() ?? "");
  console.error(`  Declined: ${withoutTerminal}.`);
  return false;
}

/**
 * `yes` approves writes. It does not answer a confirmation that the spec requires from a person.
 */
export function personAtTerminal(yes: boolean): Person {
  return {
    allows: async (tool) =>
      yes || askYesNo(`  Run ${tool}?`, "without a terminal, a write needs --yes"),
    confirms: (question) =>
      askYesNo(`${question}\n  Confirm?`, "this tool asks a person, and there is no terminal"),
  };
}
