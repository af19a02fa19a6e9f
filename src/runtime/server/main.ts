import type { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { StartError } from "../errors.js";
import { logError } from "../log.js";
import type { OpenStore, StoreOptions } from "../store/options.js";
import { readFlags, usage } from "./flags.js";
import { LineTransport } from "./lines.js";
import { protocolOutput } from "./stdout.js";

/** The two functions that a generated `index.ts` exports. */
export interface Application<Store> {
  readonly openStore: (options?: StoreOptions) => Promise<OpenStore<Store>>;
  readonly createServer: (store: Store) => McpServer;
}

/** Serves until standard input closes or a signal comes, and finishes the calls in flight. */
export async function main<Store>(name: string, application: Application<Store>): Promise<void> {
  try {
    const flags = readFlags(name, process.argv.slice(2));
    if (flags.help) protocolOutput.write(`${usage(name)}\n`);
    else await serve(application, flags);
  } catch (error) {
    if (!(error instanceof StartError)) throw error;
    process.stderr.write(`${name}: ${error.message}\n`);
    process.exitCode = 2;
  }
}

async function serve<Store>(
  { openStore, createServer }: Application<Store>,
  options: StoreOptions,
): Promise<void> {
  const opened = await openStore(options);
  const transport = new LineTransport(process.stdin, protocolOutput);
  const onerror = (error: Error) => logError("A message was not handled", error);
  const connection = serveStdio(() => createServer(opened.store), { transport, onerror });
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => transport.stopReading());

  await transport.drained;
  await connection.close();
  await opened.close();
  process.stdin.destroy();
}
