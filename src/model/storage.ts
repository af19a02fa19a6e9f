import { code } from "../diagnostics/diagnostic.js";
import type { Spec } from "../spec/load.js";
import type { Problems } from "../spec/problems.js";
import type { Entity, Storage } from "./model.js";
import { isWriter, type Tool } from "./tools/tool.js";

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
  if (types.includes("file")) checkFiles(spec, entities, tools, problems);
  if (typeof path !== "object") return { types, path };
  return {
    types,
    path: { env: path.env, ...(path.default !== undefined && { default: path.default }) },
  };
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
    if (twin && (writer ?? tools.find((tool) => tool.kind === "custom" && tool.writes))) {
      problems.clash(
        place.at("data"),
        twin.place.at("data"),
        "two entities are stored in the same records of a file, and one is written to",
        "give each a file, or a list named after its table",
      );
    }
  }
}
