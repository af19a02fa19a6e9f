import type { Catalog } from "../../database/catalog/catalog.js";
import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import { portablePath } from "../../diagnostics/paths.js";
import { joinList } from "../../runtime/text/wording.js";
import { sectionsOf } from "../database/sections.js";
import type { Draft, ImportRequest } from "../draft.js";
import { addressOf } from "./address.js";
import { datasourceOf, engineOf } from "./datasource.js";
import { readBlocks } from "./files.js";
import { linkTableOf } from "./link-tables.js";
import { type Reference, relationsOf } from "./relations.js";
import { refuseDuplicates, schemaOf } from "./schema.js";
import { chooseSchema, storageOf } from "./storage.js";
import { type Block, isIgnored, storedName, textIn } from "./syntax.js";
import { type ModelTable, type TableContext, tableOf } from "./tables.js";
import { timeFormatOf } from "./time-format.js";

/** Drafts a spec for the database that a Prisma schema describes, without opening it. */
export async function importPrisma(request: ImportRequest): Promise<Draft> {
  const label = portablePath(process.cwd(), request.source) || ".";
  const blocks = readBlocks(request.source, request.sources);
  const datasource = datasourceOf(blocks, label);
  const engine = engineOf(datasource);
  const timeFormat =
    engine.location.key === "path" ? timeFormatOf(datasource, blocks, request.sources) : undefined;
  const omissions: string[] = [];
  const all = tablesOf(
    { schema: schemaOf(blocks, datasource.name), timeFormat, limits: engine.prisma },
    omissions,
  );
  if (all.length === 0)
    throw new CannotRunError(
      `${label} has no models to import`,
      omissions[0] ?? "if the schema has several files, give their folder",
    );

  const address = addressOf(datasource, request.sources);
  const named = all.flatMap((it) => it.schema ?? []);
  const schema = chooseSchema(engine, address, named, request.schema);
  const tables = all.filter((it) => (it.schema ?? schema) === schema);
  for (const other of new Set(named.filter((it) => it !== schema))) {
    const names = all.filter((it) => it.schema === other).map(({ model }) => code(model.name));
    omissions.push(
      `a spec serves one schema, so ${code(other)} is left out, with ${joinList(names, "and")}; import it with \`--schema\` and another \`--name\``,
    );
  }
  const models = new Map(tables.map(({ table, model }) => [table.name, model]));
  const sections = await sectionsOf(catalogOf(tables, label), request, omissions, models);
  const { storage, steps } = storageOf(engine, address, schema, request);
  return { spec: { storage, ...sections }, omissions, steps };
}

function tablesOf(context: TableContext, omissions: string[]): ModelTable[] {
  const blocks = [...context.schema.models.values()];
  refuseDuplicates(blocks, (it) =>
    [textIn(it, "schema"), storedName(it)].filter(Boolean).join("."),
  );
  const { references, links } = relationsOf(context.schema);
  const owned = new Map(blocks.map((it): [Block, Reference[]] => [it, []]));
  for (const reference of references) owned.get(reference.from.model)?.push(reference);
  const tables = new Map<string, ModelTable>();
  for (const [block, own] of owned) {
    if (isIgnored(block)) omissions.push(`${code(block.name)} is left out: it has \`@@ignore\``);
    else tables.set(block.name, tableOf(block, own, context));
  }
  return [
    ...tables.values(),
    ...links.flatMap((it) => linkTableOf(it, tables, context.limits?.maxNameLength) ?? []),
  ];
}

/** A schema reads like a database whose tables are all empty. */
function catalogOf(tables: readonly ModelTable[], label: string): Catalog {
  const byName = new Map(tables.map(({ table }) => [table.name, table]));
  return {
    enforcesTypes: true,
    label,
    names: [...byName.keys()],
    fold: (name) => name,
    describe: async (name) => byName.get(name) ?? { reason: "does not exist" },
    hasRow: async () => false,
    close: async () => undefined,
  };
}
