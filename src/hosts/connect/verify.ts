import { existsSync, readFileSync } from "node:fs";
import { parse } from "node:path";
import { setImmediate } from "node:timers/promises";
import { parseEnv } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { CannotRunError } from "../../diagnostics/diagnostic.js";
import { printable } from "../../diagnostics/frame.js";
import { messageOf } from "../../runtime/common/errors.js";
import { joinList } from "../../runtime/text/wording.js";
import { ownVersion } from "../../workspace/version.js";
import { ownEnvironment } from "../launch.js";
import type { Connection } from "./entry.js";
import type { Host } from "./hosts.js";

const maxPrinted = 4000;

/** Starts the entry as the host will, and counts its tools. `entryEnv` is the entry's own `env`. */
export async function verifyEntry(
  host: Host,
  { entry, args, variables, envFile }: Connection,
  entryEnv: Readonly<Record<string, string>> = {},
): Promise<number> {
  const literal = Object.entries(entryEnv).filter(([, it]) => !host.shared || !it.includes("${"));
  // The transport adds HOME and a few more, which is all that a desktop application passes on.
  const bare = process.platform === "win32" ? {} : { PATH: "/usr/bin:/bin" };
  const env = { ...(host.shared ? ownEnvironment() : bare), ...Object.fromEntries(literal) };
  const transport = new StdioClientTransport({
    command: entry.command,
    args: [...args],
    cwd: parse(process.cwd()).root,
    env,
    stderr: "pipe",
  });
  const chunks: Buffer[] = [];
  transport.stderr?.on("data", (chunk: Buffer) => chunks.push(chunk));
  const client = new Client({ name: "mcpgen", version: ownVersion });
  try {
    await client.connect(transport);
    return (await client.listTools()).tools.length;
  } catch (error) {
    await setImmediate();
    const stored = envFile && existsSync(envFile) ? parseEnv(readFileSync(envFile, "utf8")) : {};
    // Values that the user added to the entry are secrets too, unless they are as short as
    // `DEBUG=1`.
    const secrets = [...Object.entries(env), ...Object.entries(stored)]
      .filter(([name]) => variables.includes(name))
      .concat(literal.filter(([, value]) => value.length >= 8))
      .map(([, value]) => String(value));
    const printed = redact(Buffer.concat(chunks).toString().trim(), secrets).slice(-maxPrinted);
    const hint = envFile && envFileHint(host, variables, envFile);
    if (printed === "")
      throw new CannotRunError(`the server did not start: ${messageOf(error)}`, hint);
    const quoted = printable(printed).replace(/^/gm, "  ");
    throw new CannotRunError(
      `the server did not start. It printed:\n\n${quoted}\n${hint ? `\n${hint}.` : ""}`,
    );
  } finally {
    await client.close();
  }
}

export function envFileHint(
  { title }: Host,
  variables: readonly string[],
  envFile: string,
): string {
  return `${title} does not pass on your shell's variables, so set ${joinList(variables, "and")} in ${envFile}, keep that file out of Git, and run this again`;
}

/** Removes the secrets from the text, including the password of any secret that is a URL. */
function redact(text: string, secrets: readonly string[]): string {
  return secrets
    .flatMap((it) => [it.trim(), URL.canParse(it) ? new URL(it).password : ""])
    .flatMap((it) => (it === "" ? [] : [it, JSON.stringify(it).slice(1, -1)]))
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
}
