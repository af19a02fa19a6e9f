import { code } from "../diagnostics/diagnostic.js";
import type { Spec } from "../spec/load.js";
import type { Problems } from "../spec/problems.js";
import type { Sources } from "../spec/sources.js";
import { resolveEntity } from "./entity.js";
import type { Entity, Server, Storage } from "./model.js";
import { isValidName, NameRegister } from "./names.js";
import { resolveTools } from "./tools/resolve.js";

/** Where `problems` has errors afterwards, the result is only the part that was sound. */
export function resolveServer(spec: Spec, sources: Sources, problems: Problems): Server {
  const { top, place } = spec;
  isValidName("server", top.name, place.at("name"), problems);
  const entities = distinct(
    spec.entities.flatMap((it) => resolveEntity(it, sources, problems) ?? []),
    problems,
  );
  const tools = resolveTools(spec, entities, problems);
  const storage = storageOf(spec, problems);
  if (tools.length === 0 && !problems.failed) {
    problems.report(
      "no-tools",
      place.at("name"),
      "the server has no tools",
      "add an entity under `entities`",
    );
  }
  return {
    file: place.source.file,
    place,
    name: top.name,
    version: top.version === undefined ? "1.0.0" : place.at("version").text,
    title: top.title,
    description: top.description?.trim(),
    instructions: top.instructions?.trim(),
    storage,
    resultChars: top.limits?.resultChars ?? 40_000,
    entities,
    tools,
  };
}

function distinct(entities: Entity[], problems: Problems): Entity[] {
  const names = new NameRegister(problems);
  return entities.filter(({ name, place, plural, table }) => {
    const isFree =
      names.claim(
        `name ${table.entity}`,
        place.key,
        `two entities are called ${code(table.entity)} in tool names`,
        "rename one",
      ) &&
      names.claim(
        `plural ${plural}`,
        place.at("plural").key,
        `two entities have the plural ${code(plural)}`,
        "give one another `plural`",
      ) &&
      names.claim(
        `table ${table.name.toLowerCase()}`,
        place.at("table").key,
        `two entities are stored in the table ${code(table.name)}`,
        "give one another `table`",
      );
    return isFree || problems.markBroken(name);
  });
}

function storageOf({ top: { storage = {} }, place }: Spec, problems: Problems): Storage {
  const { type = "sqlite", path } =
    typeof storage === "string" || Array.isArray(storage)
      ? { type: storage, path: undefined }
      : storage;
  const types = [...new Set([type].flat())];
  if (path !== undefined && !types.includes("sqlite")) {
    problems.report(
      "unknown-key",
      place.at("storage", "path").key,
      "`path` applies only to the storage sqlite",
    );
  }
  if (typeof path !== "object") return { types, path };
  return {
    types,
    path: { env: path.env, ...(path.default !== undefined && { default: path.default }) },
  };
}
