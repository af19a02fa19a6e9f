import { parseArgs } from "node:util";
import { messageOf, StartError } from "../common/errors.js";
import type { StoreOptions } from "../store/options.js";
import type { ListenerOptions } from "./http/server.js";

const flags = {
  http: {
    type: "string",
    value: "PORT",
    help: "Serve Streamable HTTP at /mcp instead of stdio; 0 picks a port",
  },
  ws: { type: "boolean", value: "", help: "With --http, also serve WebSocket at /ws" },
  host: {
    type: "string",
    value: "ADDRESS",
    help: "With --http, the address to listen on; default 127.0.0.1",
  },
  "allowed-host": {
    type: "string",
    multiple: true,
    value: "NAME",
    help: "Another host name that the server is reached by",
  },
  "allowed-origin": {
    type: "string",
    multiple: true,
    value: "NAME",
    help: "A site whose pages may call the server",
  },
  "allow-anonymous": {
    type: "boolean",
    value: "",
    help: "Listen beyond loopback although the spec has no auth",
  },
  role: { type: "string", value: "NAME", help: "The caller's role, where nobody is authenticated" },
  claim: { type: "string", multiple: true, value: "NAME=VALUE", help: "A claim of that caller" },
  "log-calls": { type: "boolean", value: "", help: "Log a line for each call" },
  "read-only": { type: "boolean", value: "", help: "Leave out the tools that write" },
  toolset: {
    type: "string",
    multiple: true,
    value: "NAME",
    help: "Offer only the tools of these toolsets",
  },
  storage: { type: "string", value: "TYPE", help: "One of the spec's storages, or memory" },
  database: {
    type: "string",
    value: "FILE",
    help: "The SQLite file, from the project root, or the database's URL",
  },
  encoding: {
    type: "string",
    value: "NAME",
    help: "With load, the file's encoding, such as windows-1252",
  },
  "no-migrate": {
    type: "boolean",
    value: "",
    help: "Refuse a database that lacks a migration, instead of applying it",
  },
} as const;

type Flag = keyof typeof flags;

export interface Settings extends StoreOptions, Omit<ListenerOptions, "port"> {
  readonly help: boolean;
  /** The command to run instead of serving, if any. */
  readonly command: readonly string[];
  /** The encoding of the file that `load` reads. */
  readonly encoding: string | undefined;
  /** The HTTP port. Undefined for stdio. */
  readonly port: number | undefined;
}

/** Returns the name of the environment variable for a flag, such as `MCP_HR_STORAGE`. */
export function variableFor(server: string, flag: string): string {
  return `MCP_${server}_${flag}`.toUpperCase().replaceAll("-", "_");
}

export function readSettings(server: string, args: string[]): Settings {
  const { values, positionals } = parse(server, args);
  const text = (flag: Flag): string | undefined =>
    values[flag]?.toString() ?? (process.env[variableFor(server, flag)] || undefined);
  const list = (flag: Flag) =>
    text(flag)
      ?.split(",")
      .map((item) => item.trim());
  // A misspelled "true" must not leave a server writable.
  const isOn = (flag: Flag): boolean => {
    const value = text(flag) ?? "false";
    if (/^(?:true|false|1|0|yes|no)$/i.test(value)) return /^[t1y]/i.test(value);
    throw new StartError(`${variableFor(server, flag)} must be true or false.`);
  };
  const port = text("http");
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65_536))
    throw new StartError(`--http takes a port from 0 to 65535, not "${port}".`);
  const httpOnlyFlag = (
    ["ws", "host", "allowed-host", "allowed-origin", "allow-anonymous"] as const
  ).find((flag) => values[flag] !== undefined);
  if (port === undefined && httpOnlyFlag)
    throw new StartError(`--${httpOnlyFlag} needs --http PORT.`);
  if (values.encoding !== undefined && positionals[0] !== "load")
    throw new StartError("--encoding is for load. A data file's is the `encoding` of its entity.");
  return {
    help: values.help ?? false,
    port: port === undefined ? undefined : Number(port),
    ws: isOn("ws"),
    // An empty address would mean every interface.
    host: text("host") || undefined,
    allowedHosts: list("allowed-host"),
    allowedOrigins: list("allowed-origin"),
    allowAnonymous: isOn("allow-anonymous"),
    role: text("role"),
    claims: claimsOf(list("claim") ?? []),
    logCalls: isOn("log-calls"),
    readOnly: isOn("read-only"),
    toolsets: list("toolset"),
    storage: text("storage"),
    database: text("database"),
    migrate: !isOn("no-migrate"),
    encoding: text("encoding"),
    command: positionals,
  };
}

/** A name that is given twice holds a list. */
function claimsOf(pairs: readonly string[]): Record<string, unknown> {
  const claims = new Map<string, string[]>();
  for (const pair of pairs) {
    const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined) throw new StartError(`--claim takes NAME=VALUE, not "${pair}".`);
    claims.set(name, [...(claims.get(name) ?? []), value]);
  }
  return Object.fromEntries(
    [...claims].map(([name, values]) => [name, values.length > 1 ? values : values[0]]),
  );
}

function parse(server: string, args: string[]) {
  try {
    return parseArgs({
      args,
      allowPositionals: true,
      options: { ...flags, help: { type: "boolean", short: "h" } },
    });
  } catch (error) {
    throw new StartError(`${messageOf(error)}\n\n${usage(server)}`);
  }
}

export function usage(
  server: string,
  commands: readonly (readonly [string, string])[] = [],
): string {
  const lines = Object.entries(flags).map(
    ([flag, { value, help }]) => `  ${`--${flag} ${value}`.padEnd(24)}${help}`,
  );
  const variables = `Each flag has a variable: ${variableFor(server, "read-only")}=true, ${variableFor(server, "toolset")}=a,b.`;
  return [
    `The ${server} MCP server.`,
    "",
    ...lines,
    "",
    variables,
    ...(commands.length > 0 ? [""] : []),
    ...commands.map(([form, help]) => `  ${form.padEnd(24)}${help}`),
  ].join("\n");
}
