import { runtimeModule } from "../emit/runtime.js";
import { Symbols } from "../emit/symbols.js";
import { storageTraits } from "../engines/storages.js";
import type { Entity, Server } from "../model/model.js";
import { placeholdersFor } from "./environment.js";

/**
 * The settings that differ between runs of one bundle. They are passed as JSON in `launchVariable`.
 */
export interface Launch {
  /** The folder for everything that the store writes. */
  readonly scratch: string;
  /** Runs the server as a contract test would, without roles or an audit log. */
  readonly rehearsal?: "read" | "write";
}

export const launchVariable = "MCPGEN_DEV_LAUNCH";

/** The server exits with this code if rehearsing a write would run the user's hooks again. */
export const hooksExitCode = 86;

/**
 * Returns the code that replaces `main.ts`. `dataFiles` maps each entity to the copy of its data
 * file.
 */
export function entryText(server: Server, dataFiles: ReadonlyMap<Entity, string>): string {
  const symbols = new Symbols(server);
  const [type = "memory"] = server.storage.types;
  const store = { storage: storageTraits(type).needsServer ? "memory" : type, migrate: true };
  const redirections = [...dataFiles].map(([entity, copy], at) => {
    const { file, table } = symbols.entity(entity);
    return `import { ${table} as table${at} } from "./entities/${file}.js";
table${at}.data.path = ${JSON.stringify(copy)};`;
  });
  // The real audit file must not record throwaway writes, so they go to the log instead.
  const audit = server.audit && `import { auditLog } from "${runtimeModule()}";`;
  return `import { main } from "${runtimeModule("main")}";
import { definition, openStore } from "./index.js";
${server.handlers === undefined ? "const hooks = {};" : `import { hooks } from "./user-code.js";`}
${audit ?? ""}
${redirections.join("\n")}

const { scratch, rehearsal } = JSON.parse(process.env.${launchVariable});
if (rehearsal === "write" && Object.keys(hooks).length > 0) process.exit(${hooksExitCode});
const { auth, audit, access, ...unrestricted } = definition;
const placeholders = ${JSON.stringify(placeholdersFor(server))};
await main({
  definition: rehearsal ? unrestricted : { ...definition, ${audit ? "audit: auditLog()" : ""} },
  async openStore(options) {
    Object.assign(process.env, placeholders);
    const usualMask = process.umask(0o077);
    const backend = await openStore({ ...options, ...${JSON.stringify(store)}, scratch });
    process.umask(usualMask);
    for (const name in placeholders) delete process.env[name];
    return backend;
  },
});`;
}
