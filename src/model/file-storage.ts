import { code } from "../diagnostics/diagnostic.js";
import { defaultEngine } from "../engines/index.js";
import type { Spec } from "../spec/load.js";
import type { Problems } from "../spec/problems.js";
import { isWritable } from "./data.js";
import type { Entity } from "./model.js";
import { isWriter, traitsOf } from "./tools/kinds.js";
import type { Tool } from "./tools/tool.js";
import { entitiesOf } from "./tools/usage.js";

/** Reports what `file` storage cannot keep or write. */
export function checkFileStorage(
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
