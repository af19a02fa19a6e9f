import { code } from "../diagnostics/diagnostic.js";
import type { Setting } from "../runtime/common/setting.js";
import type { Spec } from "../spec/load.js";
import type { Problems } from "../spec/problems.js";
import type { Entity, Storage } from "./model.js";
import { isWriter, toolsOfKind, traitsOf } from "./tools/kinds.js";
import type { SqlTool, Tool } from "./tools/tool.js";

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
  const { type = "sqlite", path, url = { env: "DATABASE_URL" }, schema, managed = true } = long;
  const types = [...new Set([type].flat())];
  for (const [key, owner] of [
    ["path", "sqlite"],
    ["url", "postgres"],
    ["schema", "postgres"],
  ] as const) {
    if (key in long && !types.includes(owner))
      problems.report(
        "unknown-key",
        place.at("storage", key).key,
        `${code(key)} applies only to the storage ${owner}`,
      );
  }
  if (/\/\/[^/]*:[^/]*@|[?&]password=/.test((typeof url === "string" ? url : url.default) ?? ""))
    problems.reportSecret(place, "`storage.url` holds a password", "write `{ env: DATABASE_URL }`");
  if (!managed && (types.includes("file") || types.join() === "memory"))
    problems.report(
      "invalid-value",
      place.at("storage", "managed").key,
      "`managed: false` is for a SQLite or PostgreSQL database",
    );
  if (!managed && types.includes("sqlite") && path === undefined)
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
  if (types.includes("file")) checkFiles(spec, entities, tools, problems);
  for (const tool of toolsOfKind(tools, "sql")) checkDialects(tool, types, entities, problems);
  return {
    types,
    path: path === undefined ? undefined : settingOf(path),
    url: settingOf(url),
    schema,
    isManaged: managed,
  };
}

export function settingOf(
  setting: string | { env: string; default?: string | undefined },
): Setting {
  return typeof setting === "string"
    ? setting
    : { env: setting.env, ...(setting.default !== undefined && { default: setting.default }) };
}

function checkDialects(
  { name, place, texts, writes }: SqlTool,
  types: Storage["types"],
  entities: readonly Entity[],
  problems: Problems,
): void {
  const report = (message: string) => problems.report("invalid-tool", place.at("sql").key, message);
  if (entities.length === 0) report("a server without entities has no database for SQL");
  if (writes && types.includes("file"))
    report(`${code(name)} writes with SQL, which would not reach the files of file storage`);
  for (const type of types) {
    const dialect = type === "postgres" ? type : "sqlite";
    if (texts[dialect] === undefined) report(`${code(name)} has no statement for ${dialect}`);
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
    const writer = tools.find((tool) => tool.entity === entity && isWriter(tool));
    if (writer && data.format !== "json" && data.format !== "jsonLines") {
      const message = `${code(writer.name)} writes, and file storage only reads ${code(place.at("data").text)}`;
      problems.report(
        "invalid-tool",
        writer.place.key,
        message,
        "use a JSON or JSON Lines file, or `storage: sqlite`",
      );
    }
    // Two entities over the same records would each overwrite the other's changes.
    const twin = entities.find(
      (other) =>
        other !== entity &&
        other.data?.file === data.file &&
        other.data.listStart === data.listStart,
    );
    if (
      twin &&
      (writer ?? tools.map(traitsOf).some(({ hasHandler, writes }) => hasHandler && writes))
    ) {
      problems.clash(
        place.at("data"),
        twin.place.at("data"),
        "two entities are stored in the same records of a file, and one is written to",
        "give each a file, or a list named after its table",
      );
    }
  }
}
