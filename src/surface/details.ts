import type { Entity, Server, SpecField, SpecFields } from "../model/model.js";
import { type EntityTool, fieldsOf, isList, type Tool } from "../model/tools/tool.js";
import type { Grant } from "../runtime/access/rules.js";
import type { AnyCondition } from "../runtime/store/repository.js";
import { outputSchema, View } from "../runtime/tools/view.js";
import { type Fields, mapFields } from "../runtime/values/field.js";
import { inputSchema, type JsonSchema } from "../runtime/values/json-schema.js";
import { shownPaths } from "./resources.js";
import type { Surface } from "./surface.js";
import { sourceOf } from "./wording.js";

/** What callers depend on, though no listing states it. `surface.json` keeps it under `details`. */
export function detailsOf(server: Server, { tools, resources, prompts }: Surface): object {
  const { toolsets, auth, entities } = server;
  const byName = <T>(all: readonly T[], entry: (it: T) => [string, object]) =>
    Object.fromEntries(all.map(entry));
  const rules = entities.flatMap(({ name, table }) =>
    Object.entries(table.access ?? {}).map(([role, grant]) => [
      `${role}.${name}`,
      grantText(grant),
    ]),
  );
  return {
    ...(auth && {
      auth: [
        ...Object.keys(auth.keys ?? {}).map((role) => `the key of ${role}`),
        ...(auth.jwt ? ["a JWT"] : []),
      ],
    }),
    jwt: jwtText(auth?.jwt),
    ...(rules.length > 0 && { access: Object.fromEntries(rules) }),
    fields: Object.fromEntries(
      entities.flatMap(({ name, table }) => exposuresOf(name, table.fields)),
    ),
    units: unlessEmpty(shownFields(server).map(([name, { unit }]) => [name, unit])),
    tools: byName(tools, ({ tool, declaration }) => [
      tool.name,
      {
        roles: tool.roles,
        strings: stringsIn(declaration.input),
        row: rowOf(tool),
        behaviour: behaviourOf(tool),
      },
    ]),
    toolsets: byName([...toolsets], ([name, members]) => [name, members.map((it) => it.name)]),
    resources: byName(resources, ({ resource: it }) => [
      it.name,
      { roles: it.roles, row: it.entity && viewOf(it.entity, shownPaths(it), it.returns) },
    ]),
    prompts: byName(prompts, ({ prompt, declaration: { name, arguments: fields } }) => [
      name,
      { roles: prompt.roles, input: inputSchema(fields), strings: stringsIn(fields) },
    ]),
  };
}

/** By dotted name, the fields that callers meet: the entities', and those that tools declare. */
export function shownFields({ entities, tools }: Server): [string, SpecField][] {
  const under = (owner: string, fields: SpecFields): [string, SpecField][] =>
    Object.entries(fields).flatMap(([name, field]) => {
      const path = `${owner}.${name}`;
      return field.hidden ? [] : [[path, field] as const, ...under(path, field.fields ?? {})];
    });
  return [
    ...entities.flatMap(({ name, table }) => under(name, table.fields)),
    ...tools.flatMap((tool) => {
      if (tool.entity) return [];
      const input = fieldsOf(tool.arguments);
      return [...under(tool.name, tool.output ?? {}), ...under(tool.name, input)];
    }),
  ];
}

export interface Guarded {
  readonly [name: string]: {
    readonly hidden?: boolean;
    readonly readOnly?: boolean;
    readonly fields?: Guarded;
  };
}

type Exposure = "hidden" | "read-only" | "open";

/** By dotted name, how far callers can reach each field. The parts of a hidden one are hidden too. */
export function exposuresOf(
  owner: string,
  fields: Guarded,
  outer: Exposure = "open",
): [string, Exposure][] {
  return Object.entries(fields).flatMap(([name, field]) => {
    const own =
      field.hidden || outer === "hidden" ? "hidden" : field.readOnly ? "read-only" : outer;
    const path = `${owner}.${name}`;
    return [[path, own], ...exposuresOf(path, field.fields ?? {}, own)];
  });
}

type Written = string | { readonly env: string; readonly default?: string | undefined };

/** Whose tokens are accepted, and where they keep their roles. */
export function jwtText(
  jwt:
    | { issuer: Written; audience: Written; jwks: Written; rolesClaim?: string | undefined }
    | undefined,
): string | undefined {
  const text = (it: Written) =>
    typeof it === "string"
      ? it
      : `$${it.env}${it.default === undefined ? "" : ` or ${it.default}`}`;
  return (
    jwt &&
    `issuer ${text(jwt.issuer)}; audience ${text(jwt.audience)}; keys ${text(jwt.jwks)}; roles in ${jwt.rolesClaim ?? "roles"}`
  );
}

function unlessEmpty(entries: readonly (readonly [string, unknown])[]): object | undefined {
  const said = entries.filter(([, value]) => value !== undefined && value !== "");
  return said.length > 0 ? Object.fromEntries(said) : undefined;
}

/** By path, the arguments that JSON Schema can only call strings. */
function stringsIn(fields: Fields): object | undefined {
  const entries = (inner: Fields, prefix: string): [string, object][] =>
    Object.entries(inner).flatMap(([name, field]) => {
      const { type, minimum, maximum, scale, zone } = field;
      if (field.fields) return entries(field.fields, `${prefix}${name}.`);
      if (zone === false) return [[prefix + name, { format: "local-date-time" }]];
      return ["bigint", "decimal", "json", "bytes"].includes(type)
        ? [[prefix + name, { format: type, minimum, maximum, scale }]]
        : [];
    });
  return unlessEmpty(entries(fields, ""));
}

function viewOf({ table }: Entity, paths: readonly string[], returns: unknown): JsonSchema {
  return new View(table, paths, returns !== undefined).schema;
}

/** One record of a default page. A table's output schema says nothing of its columns. */
function rowOf(tool: Tool): JsonSchema | undefined {
  if (tool.kind === "search") return viewOf(tool.entity, tool.columns, tool.returns);
  return !tool.entity && tool.output && isList(tool) && "format" in tool && tool.format === "table"
    ? outputSchema(tool.output)
    : undefined;
}

function behaviourOf(tool: Tool): object | undefined {
  const own = tool.entity ? onEntity(tool) : [];
  const { sqlite, postgres } = tool.kind === "sql" ? tool.texts : {};
  const oneLine = (sql?: string) => sql?.trim().replace(/\s*\n\s*/g, " ");
  const { parameters = {}, ...request } = tool.kind === "http" ? tool.operation : {};
  return unlessEmpty([
    ["kind", tool.kind],
    ["confirm", tool.confirm ? "true" : undefined],
    ...own,
    ["sql", oneLine(sqlite)],
    ["sql for postgres", postgres === sqlite ? undefined : oneLine(postgres)],
    ["request", tool.kind === "http" ? JSON.stringify({ ...request, pick: tool.pick }) : undefined],
    ...Object.entries(mapFields(parameters, (it) => JSON.stringify(it))).map(
      ([name, text]) => [`argument ${name}`, text] as const,
    ),
  ]);
}

function whereText(conditions: readonly AnyCondition[]): string {
  return conditions
    .map(([path, op, value]) => `${path} ${op} ${JSON.stringify(value)}`)
    .sort()
    .join(" and ");
}

function grantText({ can, where, hide }: Grant): string {
  return [
    can.join(", "),
    where && `where ${whereText(where)}`,
    hide && `without ${hide.join(", ")}`,
  ]
    .filter(Boolean)
    .join("; ");
}

function onEntity(tool: EntityTool): (readonly [string, string | undefined])[] {
  const set = ("set" in tool ? tool.set : []).map(
    (it) => `${it.name} = ${"value" in it ? JSON.stringify(it.value) : sourceOf(it)}`,
  );
  const emptied = tool.kind === "update" ? tool.emptied.map((name) => `${name} = null`) : [];
  return [
    ["table", tool.entity.table.name],
    ["where", whereText(tool.where)],
    ["set", [...set, ...emptied].sort().join(", ")],
    ["query", tool.kind === "search" ? [...tool.searched].sort().join(", ") : undefined],
    ...("filters" in tool ? tool.filters : []).map(
      ({ name, path, operator }) => [`argument ${name}`, `${path} ${operator}`] as const,
    ),
  ];
}
