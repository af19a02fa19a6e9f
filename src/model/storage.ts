import { code } from "../diagnostics/diagnostic.js";
import { allEngines, defaultEngine } from "../engines/index.js";
import { engineKeys, enginesTaking, titlesOf } from "../engines/keys.js";
import { databasesAmong, enginesOf, keepsDataFiles } from "../engines/storages.js";
import { joinList } from "../runtime/text/wording.js";
import { mapFields } from "../runtime/values/field.js";
import type { Spec } from "../spec/load.js";
import type { Problems } from "../spec/problems.js";
import { isWritable } from "./data.js";
import type { Entity, Storage } from "./model.js";
import { checkRawSql } from "./raw-sql-rules.js";
import { settingOf } from "./setting.js";
import { isWriter, toolsOfKind, traitsOf } from "./tools/kinds.js";
import type { SqlTool, Tool } from "./tools/tool.js";
import { entitiesOf } from "./tools/usage.js";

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
  const databases = databasesAmong(types);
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
  if (!managed && (keepsDataFiles(types) || databases.length === 0))
    problems.report(
      "invalid-value",
      place.at("storage", "managed").key,
      `\`managed: false\` is for a ${titlesOf(allEngines)} database`,
    );
  if (!managed && databases.some(({ location }) => location.key === "path") && path === undefined)
    problems.report(
      "missing-key",
      place.at("storage", "managed").key,
      "`path` is missing",
      "name the existing database file",
    );
  for (const { value, place: at } of managed ? [] : spec.entities) {
    if (value.indexes)
      problems.report(
        "unknown-key",
        at.at("indexes").key,
        "with `managed: false` no index is made",
        "create it in the database",
      );
  }
  // A name without a dot is one of the database's own settings, such as `role`.
  for (const name of Object.keys(session).filter((it) => !/^[a-z_]\w*(?:\.[a-z_]\w*)+$/i.test(it)))
    problems.report(
      "invalid-value",
      place.at("storage", "session", name).key,
      `${code(name)} is not the name of a custom setting`,
      "write words with a dot between them, like `app.store_id`",
    );
  if (keepsDataFiles(types)) checkFiles(spec, entities, tools, problems);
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

function checkDialects(
  { name, place, statements, writes }: SqlTool,
  types: Storage["types"],
  entities: readonly Entity[],
  problems: Problems,
): void {
  const report = (message: string) => problems.report("invalid-tool", place.at("sql").key, message);
  if (entities.length === 0) report("a server without entities has no database for SQL");
  if (writes && keepsDataFiles(types))
    report(`${code(name)} writes with SQL, which would not reach the files of file storage`);
  for (const { name: dialect } of enginesOf(types)) {
    if (statements[dialect] === undefined) report(`${code(name)} has no statement for ${dialect}`);
  }
}

function checkFiles(
  spec: Spec,
  entities: readonly Entity[],
  tools: readonly Tool[],
  problems: Problems,
): void {
  for (const { name, value, place } of spec.entities) {
    if (value.data === undefined)
      problems.report(
        "missing-key",
        place.key,
        `${code(name)} has no \`data\`, and file storage keeps its records there`,
        "name a JSON file that holds `[]`",
      );
  }
  for (const entity of entities) {
    const { data, place } = entity;
    if (!data) continue;
    const writer = tools.find((tool) => isWriter(tool) && entitiesOf(tool).includes(entity));
    if (writer && !isWritable(data)) {
      const message = `${code(writer.name)} writes, and file storage only reads ${code(place.at("data").text)}${data.encoding === undefined ? "" : `, which is ${data.encoding}`}`;
      problems.report(
        "invalid-tool",
        writer.place.key,
        message,
        `use a JSON or JSON Lines file${data.encoding === undefined ? "" : " in UTF-8"}, or \`storage: ${defaultEngine.name}\``,
      );
    }
    const differing = entities.find(
      ({ data: it }) => it?.file === data.file && it.encoding !== data.encoding,
    );
    if (differing && data.encoding !== undefined)
      problems.reportDuplicate(
        place.at("encoding"),
        differing.place.at("data"),
        "two entities read one file in different encodings",
        "give both the same `encoding`",
      );
    // Two entities over the same records would each overwrite the other's changes.
    const sharing = entities.find(
      (other) =>
        other !== entity &&
        other.data?.file === data.file &&
        other.data.read.sheet === data.read.sheet &&
        other.data.listStart === data.listStart,
    );
    if (
      sharing &&
      (writer ?? tools.map(traitsOf).some(({ hasHandler, writes }) => hasHandler && writes))
    ) {
      problems.reportDuplicate(
        place.at("data"),
        sharing.place.at("data"),
        "two entities are stored in the same records of a file, and one is written to",
        "give each a file, or a list named after its table",
      );
    }
  }
}
