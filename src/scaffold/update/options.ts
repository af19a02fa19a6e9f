import { CannotRunError } from "../../diagnostics/diagnostic.js";
import type { ToolStyle } from "../../import/tool-styles.js";
import { toolKindsOf } from "../../import/update/merge-entities.js";
import type { LastImport, RememberedOptions } from "../../import/update/record.js";
import { textOf, treeOf } from "../../import/update/tree.js";
import type { Spec } from "../../spec/load.js";
import type { ImportOptions } from "../import-source.js";
import type { Binding } from "./target.js";

/** Returns the options to import with: those that are given, and else those of the last import. */
export function optionsFor(
  given: ImportOptions,
  last: LastImport | undefined,
  spec: Spec,
  { source, entities }: Binding,
): RememberedOptions {
  const old = last?.options;
  if (old && !old.only && given.only?.length)
    throw new CannotRunError(
      "the spec was imported without `--only`, and an update with it would remove all the rest",
      "leave it out, and use `--exclude` for what you do not want",
    );
  // Patterns accumulate, so that forgetting to repeat `--exclude secrets` does not expose that table.
  const joined = (key: "only" | "exclude") => [
    ...new Set([...(old?.[key] ?? []), ...(given[key] ?? [])]),
  ];
  const own = spec.entities.filter(({ name }) => entities.includes(name));
  const schema =
    source.kind === "database" ? textOf(treeOf(spec.top.storage)["schema"]) : undefined;
  return {
    name: old?.name ?? spec.top.name,
    write: given.write ?? (old ? old.write : hasWritingRequest(spec) || undefined),
    tools: given.tools ?? old?.tools ?? (own.length > 0 ? styleOf(spec) : undefined),
    only: joined("only"),
    exclude: joined("exclude"),
    schema: given.schema ?? schema ?? old?.schema,
    encoding:
      given.encoding ??
      (own.some(({ value }) => value.data) ? own[0]?.value.encoding : old?.encoding),
  };
}

/** Such a tool shows that a document was imported with `--write`. Nothing is added without a record. */
function hasWritingRequest({ tools }: Spec): boolean {
  return tools.some(({ value }) => /^(?:POST|PUT|PATCH|DELETE) /.test(value.http ?? ""));
}

function styleOf({ entities, tools }: Spec): ToolStyle {
  if (tools.every(({ value }) => value.explore === undefined)) return "typed";
  const typed = entities.filter(({ value }) => toolKindsOf(value).includes("search"));
  return 2 * typed.length > entities.length ? "both" : "query";
}
