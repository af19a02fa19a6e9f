import { StartError } from "../errors.js";
import { log } from "../log.js";
import type { OpenStore } from "../store/backend.js";
import type { StoreOptions } from "../store/options.js";
import { serveConnection } from "../transports/connection.js";
import { LineTransport } from "../transports/lines.js";
import type { ListenerOptions } from "../transports/listener.js";
import type { ServerDefinition } from "./definition.js";
import { readSettings, type Settings, usage } from "./flags.js";
import { Service } from "./service.js";
import { protocolOutput } from "./stdout.js";

/** What a generated `index.ts` exports for running the server. */
export interface Application<Store> {
  readonly definition: ServerDefinition<Store>;
  readonly openStore: (options?: StoreOptions) => Promise<OpenStore<Store>>;
}

/** What a server with a database can do instead of serving. */
export interface Commands {
  readonly usage: readonly (readonly [form: string, help: string])[];
  /** Returns the line that says it is done. */
  readonly run: (words: readonly string[], options: StoreOptions) => Promise<string>;
}

/** Serves until standard input closes or a signal comes, finishes the calls in flight, and exits. */
export async function main<Store extends object>(
  application: Application<Store>,
  commands?: Commands,
): Promise<never> {
  const { name } = application.definition.info;
  let status = 0;
  try {
    const settings = readSettings(name, process.argv.slice(2));
    if (settings.help) protocolOutput.write(`${usage(name, commands?.usage)}\n`);
    else if (settings.command.length === 0) await serve(application, settings);
    else if (commands) protocolOutput.write(`${await commands.run(settings.command, settings)}\n`);
    else throw new StartError("This server has no database, and so no commands.");
  } catch (error) {
    if (error instanceof StartError) process.stderr.write(`${name}: ${error.message}\n`);
    else log.error("The server failed", { cause: error });
    status = 2;
  }
  await Promise.all(
    [protocolOutput, process.stderr].map(
      (stream) => new Promise((resolve) => stream.write("", resolve)),
    ),
  );
  // A handler's timer or connection pool must not keep the process alive.
  process.exit(status);
}

async function serve<Store extends object>(
  { definition, openStore }: Application<Store>,
  { port, ...settings }: Settings,
): Promise<void> {
  const signalled = new Promise<void>((resolve) =>
    ["SIGTERM", "SIGINT"].forEach((signal) => process.on(signal, () => resolve())),
  );
  // What a handler left running must not end every other client's call.
  process.on("unhandledRejection", (cause) =>
    log.error("A promise was rejected with nobody waiting", { cause }),
  );
  process.on("uncaughtException", (cause) => log.error("A callback threw", { cause }));
  const backend = await openStore(settings);
  try {
    const service = new Service(definition, backend, settings);
    await (port === undefined
      ? serveStdio(service, signalled)
      : serveHttp(service, { ...settings, port }, signalled));
  } finally {
    await backend.close();
  }
}

async function serveStdio<Store extends object>(
  service: Service<Store>,
  signalled: Promise<void>,
): Promise<void> {
  const transport = new LineTransport(process.stdin, protocolOutput);
  const connection = serveConnection(service.local, transport);
  void signalled.then(() => transport.stopReading());
  await transport.drained;
  await connection.close();
}

async function serveHttp<Store extends object>(
  service: Service<Store>,
  options: ListenerOptions,
  signalled: Promise<void>,
): Promise<void> {
  // A host that starts the server over stdio should not wait for this to load.
  const { startListener } = await import("../transports/listener.js");
  const { url, close } = await startListener(service, options);
  log.info("Listening", {
    url,
    ...(options.ws && { websocket: url.replace(/^http(.*)mcp$/, "ws$1ws") }),
  });
  await signalled;
  await close();
}
