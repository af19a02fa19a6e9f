import { runtimeModule } from "../emit/runtime.js";
import { Symbols } from "../emit/symbols.js";
import { storageTraits } from "../engines/storages.js";
import type { Entity, Server } from "../model/model.js";
import { placeholdersFor } from "./environment.js";

/** What differs between two starts of one bundle. It travels as JSON in `launchVariable`. */
export interface Launch {
  /** The folder for all that the store writes. */
  readonly scratch: string;
  /** Makes it the server of a contract test, which has no roles and no audit. */
  readonly rehearsal?: "read" | "write";
}

export const launchVariable = "MCPGEN_DEV_LAUNCH";

/** The exit code with which a server declines to rehearse a write, as that would run hooks again. */
export const hooksExitCode = 86;

/** Takes the place of `main.ts`. `dataFiles` has the copy that each entity's records are read from. */
export function entryText(server: Server, dataFiles: ReadonlyMap<Entity, string>): string {
  const symbols = new Symbols(server);
  const [type = "memory"] = server.storage.types;
  const store = { storage: storageTraits(type).needsServer ? "memory" : type, migrate: true };
  const redirections = [...dataFiles].map(([entity, copy], at) => {
    const { file, table } = symbols.entity(entity);
    return `import { ${table} as table${at} } from "./entities/${file}.js";
table${at}.data.path = ${JSON.stringify(copy)};`;
  });
  // The real audit file must not tell of writes that never happened, so these go to the log.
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
