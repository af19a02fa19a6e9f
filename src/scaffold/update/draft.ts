import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import { withCatalog } from "../../import/database/open.js";
import type { Draft } from "../../import/draft.js";
import type { Selection } from "../../import/selection.js";
import { draftOf, type Source } from "../../import/source.js";
import type { MergeInput } from "../../import/update/context.js";
import type { LastImport, RememberedOptions } from "../../import/update/record.js";
import { identifier } from "../../runtime/schema/layout.js";
import type { Sources } from "../../spec/sources.js";
import { engineOf } from "./target.js";

/** A remembered pattern may match nothing by now, but one that was just typed must. */
export async function draftAgain(
  { kind, location }: Source,
  specFile: string,
  { name, write = false, tools, only = [], exclude = [], schema, encoding }: RememberedOptions,
  last: LastImport | undefined,
  sources: Sources,
): Promise<{ draft: Draft; unmatched: string[] }> {
  const remembered = [...(last?.options.only ?? []), ...(last?.options.exclude ?? [])];
  const unmatched = new Set<string>();
  const allowsUnmatched = (pattern: string) => {
    unmatched.add(pattern);
    if (only.length > 0 && only.every((it) => unmatched.has(it) && remembered.includes(it)))
      throw new CannotRunError(
        `the spec was imported with ${code(`--only ${pattern}`)}, which no longer matches anything`,
        "if that was renamed, give `--only` its new name",
      );
    return remembered.includes(pattern);
  };
  const selection: Selection = { only, exclude, allowsUnmatched };
  const request = {
    source: location,
    name,
    specFile,
    write,
    tools,
    selection,
    schema,
    encoding,
    sources,
  };
  return { draft: await draftOf(kind, request), unmatched: [...unmatched] };
}

/** Lets `use` ask which columns hold values. Only a database can tell. */
export function withRows<Result>(
  source: Source,
  { schema }: RememberedOptions,
  use: (isFilled: MergeInput["isFilled"]) => Promise<Result>,
): Promise<Result> {
  if (source.kind !== "database") return use(() => Promise.resolve(undefined));
  const engine = engineOf(source);
  const choice = { name: schema, fallback: engine.defaultSchema };
  return withCatalog(engine, source.location, choice, (catalog) =>
    use(async (table, column) =>
      (await catalog.hasRow(table, ""))
        ? catalog.hasRow(table, `where ${identifier(column)} is not null`)
        : undefined,
    ),
  );
}
