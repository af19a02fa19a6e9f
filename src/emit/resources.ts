import { fieldOf, pathsOf, readableFields } from "../model/paths.js";
import type { EntityResource } from "../model/resources.js";
import { defaultPageSize } from "../model/tools/search.js";
import { fieldsOf } from "../model/tools/tool.js";
import { groupByRelation } from "../runtime/values/path-parser.js";
import { rootOf } from "../runtime/values/paths.js";
import { nounOf } from "../runtime/values/table.js";
import { type ResourceSurface, shownPaths } from "../surface/resources.js";
import { capitalised, pluralOf } from "../surface/wording.js";
import { uriVariablesCode } from "./arguments.js";
import { completers } from "./completers.js";
import type { Context } from "./context.js";
import { multilineObject } from "./fields.js";
import { resourceNeeds } from "./needs.js";
import { resourceRestriction } from "./restrictions.js";
import type { SourceFile } from "./source-file.js";
import { callWith, Code, multilineArray, literal } from "./text.js";
import { fromArguments, input, linkOptions, recordOfCode } from "./tools/body.js";
import { typeOfInput } from "./types.js";

export async function resourcesFile(context: Context): Promise<SourceFile> {
  const file = context.file("resources.ts");
  const type = `${file.runtimeType("Resource")}<${context.storeType(file)}>`;
  const names: string[] = [];
  for (const surface of context.surface.resources) {
    const { resource, declaration } = surface;
    const { value: name } = context.symbols.resourceOrPrompt(resource);
    const value = resource.entity
      ? await entityResourceCode(context, file, resource, surface)
      : `${file.runtime("fixedResource")}(${literal({ ...declaration, ...resourceRestriction(context, surface) }, 1)}, ${literal(resource.body)})`;
    file.addConstant({ name, type, value, doc: `Generated from \`resources.${resource.name}\`.` });
    names.push(name);
  }
  file.addConstant({ name: "resources", value: `[${names.join(", ")}]`, isExported: true });
  return file;
}

async function entityResourceCode(
  context: Context,
  file: SourceFile,
  resource: EntityResource,
  surface: ResourceSurface,
): Promise<string> {
  const { declaration, search, pagedBy } = surface;
  const { entity, variables, key } = resource;
  const fields = fieldsOf(variables);
  const inputType = context.symbols.resourceOrPrompt(resource).input;
  file.addType(inputType, await typeOfInput(file, fields));

  const records = context.repository(entity);
  const conditions = variables
    .filter(({ path }) => !key?.includes(path))
    .map(({ path, name }) => [path, "eq", input(name)]);
  const read = key
    ? callWith(
        `${records}.get`,
        [fromArguments(variables.filter(({ path }) => key.includes(path)))],
        { ...(conditions.length > 0 && { where: conditions }), ...linkOptions(resource) },
      )
    : callWith(`${records}.search`, [
        {
          ...(conditions.length > 0 && { where: conditions }),
          select: multilineArray(shownPaths(resource)),
          // A resource takes no `limit`, so it uses a search's default.
          limit: defaultPageSize,
        },
      ]);
  const definition = {
    ...declaration,
    ...resourceRestriction(context, surface),
    ...resourceNeeds(context, file, resource),
    variables: multilineObject(uriVariablesCode({ file, context }, entity, variables)),
    content: new Code(contentCode(context, file, resource, search)),
    ...(pagedBy && { pagedBy }),
    ...(key && search !== undefined && { help: `Look it up with ${search}.` }),
    read: new Code(`(${variables.length > 0 ? "input" : "_"}: ${inputType}, store) => ${read}`),
    ...completers(
      context,
      variables.map(({ name, path }) => ({ name, entity, path, narrows: true })),
    ),
  };
  return `${file.runtime("defineResource")}(${literal(definition, 1)})`;
}

function contentCode(
  context: Context,
  file: SourceFile,
  resource: EntityResource,
  search: string | undefined,
): string {
  const { entity, key, returns, mimeType, title } = resource;
  if (resource.image !== undefined) return callWith(file.runtime("asImage"), [resource.image]);
  const table = new Code(context.table(file, entity));
  const from = (name: string) => file.runtime(name);
  const page = () => new Code(callWith(file.runtime("pageOf"), [table], returns && { returns }));
  const output = new Code(
    key
      ? recordOfCode(file, table.text, resource)
      : callWith(from("firstPage"), [page(), ...(search === undefined ? [] : [search])]),
  );
  if (mimeType !== "text/markdown") return callWith(from("asJson"), [output]);

  const roots = shownPaths(resource).map(rootOf);
  const relations = key ? groupByRelation(entity.table, returns ?? []) : [];
  const inChildren = relations.flatMap(({ toMany, paths }) =>
    paths.map((it) => `${toMany.path}.${it}`),
  );
  const fields = [
    ...pathsOf(readableFields(entity.table)),
    ...inChildren.map((path) => [path, fieldOf(entity.table, path)] as const),
  ];
  const units = fields.flatMap(([path, { unit, hidden }]) =>
    unit !== undefined && !hidden && roots.includes(rootOf(path)) ? [[path, unit]] : [],
  );
  const heading = title ?? capitalised(key ? nounOf(entity.table) : pluralOf(entity));
  return callWith(from(key ? "asMarkdownList" : "asMarkdownTable"), [
    output,
    {
      heading,
      ...(relations.length > 0 && { relations: relations.map(({ toMany }) => toMany.path) }),
      ...(units.length > 0 && { units: Object.fromEntries(units) }),
    },
  ]);
}
