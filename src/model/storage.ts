import { code } from "../diagnostics/diagnostic.js";
import { allEngines, defaultEngine } from "../engines/index.js";
import { engineKeys, enginesTaking, titlesOf } from "../engines/keys.js";
import { databasesAmong, keepsDataFiles } from "../engines/storages.js";
import { joinList } from "../runtime/text/wording.js";
import { mapFields } from "../runtime/values/field.js";
import type { Spec } from "../spec/load.js";
import type { Problems } from "../spec/problems.js";
import { checkFileStorage } from "./file-storage.js";
import type { Entity, Storage } from "./model.js";
import { checkDialects, checkRawSql } from "./raw-sql-rules.js";
import { settingOf } from "./setting.js";
import { toolsOfKind } from "./tools/kinds.js";
import type { Tool } from "./tools/tool.js";

export function isManaged({ top: { storage } }: Spec): boolean {
  return typeof storage !== "object" || Array.isArray(storage) || storage.managed !== false;
}

export function resolveStorage(
  spec: Spec,
  entities: readonly Entity[],
  tools: readonly Tool[],
  problems: Problems,
): Storage {
  const {
    top: { storage = {} },
    place,
  } = spec;
  const long = typeof storage === "string" || Array.isArray(storage) ? { type: storage } : storage;
  const {
    type = defaultEngine.name,
    path,
    url = { env: "DATABASE_URL" },
    schema,
    session = {},
    managed = true,
  } = long;
  const types = [...new Set([type].flat())];
  for (const key of engineKeys) {
    const owners = enginesTaking(key).map(({ name }) => name);
    if (key in long && !owners.some((owner) => types.includes(owner)))
      problems.report(
        "unknown-key",
        place.at("storage", key).key,
        `${code(key)} applies only to the storage ${joinList(owners, "or")}`,
      );
  }
  if (/\/\/[^/]*:[^/]*@|[?&]password=/.test((typeof url === "string" ? url : url.default) ?? ""))
    problems.reportSecret(place, "`storage.url` holds a password", "write `{ env: DATABASE_URL }`");
  if (!managed) checkUnmanaged(spec, types, path !== undefined, problems);
  // A name without a dot is one of the database's own settings, such as `role`.
  for (const name of Object.keys(session).filter((it) => !/^[a-z_]\w*(?:\.[a-z_]\w*)+$/i.test(it)))
    problems.report(
      "invalid-value",
      place.at("storage", "session", name).key,
      `${code(name)} is not the name of a custom setting`,
      "write words with a dot between them, like `app.store_id`",
    );
  if (keepsDataFiles(types)) checkFileStorage(spec, entities, tools, problems);
  for (const tool of toolsOfKind(tools, "sql")) {
    checkDialects(tool, types, entities, problems);
    checkRawSql(tool, entities, problems);
  }
  const remembersRequests = managed && !keepsDataFiles(types) && entities.length > 0;
  for (const tool of tools.filter(({ isIdempotent }) => isIdempotent && !remembersRequests))
    problems.report(
      "invalid-tool",
      tool.place.at("idempotent").key,
      "requests are remembered in a table of mcpgen's own, so `idempotent` needs a managed database",
      "an `upsert` by a unique field is safe to repeat on any storage",
    );
  return {
    types,
    path: path === undefined ? undefined : settingOf(path),
    url: settingOf(url),
    schema,
    session: mapFields(session, ({ claim }) => claim),
    isManaged: managed,
  };
}

function checkUnmanaged(
  { entities, place }: Spec,
  types: Storage["types"],
  hasPath: boolean,
  problems: Problems,
): void {
  const databases = databasesAmong(types);
  if (keepsDataFiles(types) || databases.length === 0)
    problems.report(
      "invalid-value",
      place.at("storage", "managed").key,
      `\`managed: false\` is for a ${titlesOf(allEngines)} database`,
    );
  if (databases.some(({ location }) => location.key === "path") && !hasPath)
    problems.report(
      "missing-key",
      place.at("storage", "managed").key,
      "`path` is missing",
      "name the existing database file",
    );
  for (const { value, place: at } of entities) {
    if (value.indexes)
      problems.report(
        "unknown-key",
        at.at("indexes").key,
        "with `managed: false` no index is made",
        "create it in the database",
      );
  }
}
