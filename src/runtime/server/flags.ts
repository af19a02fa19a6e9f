import { parseArgs } from "node:util";
import { messageOf, StartError } from "../errors.js";

const options = {
  storage: { type: "string", usage: "TYPE", help: "One of the spec's storages, or memory" },
  database: {
    type: "string",
    usage: "FILE",
    help: "The SQLite file; a relative path starts at the project root",
  },
} as const;

export interface Flags {
  readonly help: boolean;
  readonly storage: string | undefined;
  readonly database: string | undefined;
}

/** The environment variable that stands in for a flag: `MCP_HR_STORAGE`. */
export function variableFor(server: string, flag: string): string {
  return `MCP_${server}_${flag}`.toUpperCase().replaceAll("-", "_");
}

export function readFlags(server: string, args: string[]): Flags {
  const fromEnvironment = (flag: keyof typeof options) =>
    process.env[variableFor(server, flag)] || undefined;
  try {
    const { values } = parseArgs({
      args,
      options: { ...options, help: { type: "boolean", short: "h" } },
    });
    return {
      help: values.help ?? false,
      storage: values.storage ?? fromEnvironment("storage"),
      database: values.database ?? fromEnvironment("database"),
    };
  } catch (error) {
    throw new StartError(`${messageOf(error)}\n\n${usage(server)}`);
  }
}

export function usage(server: string): string {
  const lines = Object.entries(options).map(
    ([flag, option]) =>
      `  ${`--${flag} ${option.usage}`.padEnd(18)}${option.help} (${variableFor(server, flag)})`,
  );
  return [`The ${server} MCP server, on standard input and output.`, "", ...lines].join("\n");
}
