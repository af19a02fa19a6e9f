import type { CallerLookup, Entity, Server, SpecField, SpecFields } from "../model/model.js";
import { readableFields } from "../model/paths.js";
import { isWriter, toolsOfKind, traitsOf } from "../model/tools/kinds.js";
import { fieldsOf, type Tool } from "../model/tools/tool.js";
import { entitiesOf, pathsShownBy } from "../model/tools/usage.js";
import { callArguments } from "../runtime/tools/call-shape.js";
import { outputSchema, View } from "../runtime/tools/view.js";
import { type Fields, isComparable, isNumberInString } from "../runtime/values/field.js";
import type { Grant } from "../runtime/values/grant.js";
import { inputSchema, type JsonSchema } from "../runtime/values/json-schema.js";
import { groupByRelation } from "../runtime/values/path-parser.js";
import { shownPaths } from "./resources.js";
import { ruleTexts } from "./rule-texts.js";
import type { Surface } from "./surface.js";
import { whereText } from "./tools/behaviour.js";
import { behaviourOf } from "./tools/kinds.js";

/**
 * Returns the facts that callers depend on but no listing states. `surface.json` keeps them under
 * `details`.
 */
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
    caller: auth?.caller && callerText(auth.caller),
    session: pairsText(server.storage.session) || undefined,
    ...(rules.length > 0 && { access: Object.fromEntries(rules) }),
    fields: Object.fromEntries(
      entities.flatMap(({ name, table }) => exposuresOf(name, readableFields(table))),
    ),
    units: unlessEmpty(shownFields(server).map(([name, { unit }]) => [name, unit])),
    tools: byName(tools, ({ tool, declaration }) => [
      tool.name,
      {
        roles: tool.roles,
        strings: stringsIn(callArguments(declaration.input, declaration)),
        row: rowOf(tool),
        tables: tablesOf(tool),
        behaviour: unlessEmpty([
          ["kind", tool.kind],
          ["confirm", tool.confirm ? "true" : undefined],
          ["listed", tool.isListed && server.discovery === "on_demand" ? "true" : undefined],
          ...(tool.entity ? [] : tool.claimed).map(
            ({ name, field }) => [`input ${name}`, `the caller's ${field.claim}`] as const,
          ),
          ...behaviourOf(tool),
          ...(isWriter(tool) ? entitiesOf(tool) : []).map(
            ({ name, table }) => [`rules of ${name}`, ruleTexts(table).sort().join("; ")] as const,
          ),
        ]),
      },
    ]),
    toolsets: byName([...toolsets], ([name, members]) => [name, members.map((it) => it.name)]),
    resources: byName(resources, ({ resource: it }) => [
      it.name,
      { roles: it.roles, row: it.entity && rowSchemaOf(it.entity, shownPaths(it), it.returns) },
    ]),
    prompts: byName(prompts, ({ prompt, declaration: { name, arguments: fields } }) => [
      name,
      { roles: prompt.roles, input: inputSchema(fields), strings: stringsIn(fields) },
    ]),
  };
}

/** Returns the visible fields of entities and of standalone tools, by dotted name. */
export function shownFields({ entities, tools }: Server): [string, SpecField][] {
  const under = (owner: string, fields: SpecFields): [string, SpecField][] =>
    Object.entries(fields).flatMap(([name, field]) => {
      const path = `${owner}.${name}`;
      return field.hidden ? [] : [[path, field] as const, ...under(path, field.fields ?? {})];
    });
  return [
    ...entities.flatMap(({ name, table }) => under(name, readableFields(table))),
    ...tools.flatMap((tool) => {
      if (tool.entity) return [];
      const input = fieldsOf(tool.arguments);
      return [...under(tool.name, tool.output ?? {}), ...under(tool.name, input)];
    }),
  ];
}

export interface FieldFlags {
  readonly [name: string]: {
    readonly hidden?: boolean;
    readonly readOnly?: boolean;
    readonly fields?: FieldFlags;
  };
}

type Exposure = "hidden" | "read-only" | "open";

/**
 * Returns each field's exposure to callers, by dotted name. The parts of a hidden field are hidden
 * too.
 */
export function exposuresOf(
  owner: string,
  fields: FieldFlags,
  outer: Exposure = "open",
): [string, Exposure][] {
  return Object.entries(fields).flatMap(([name, field]) => {
    const own =
      field.hidden || outer === "hidden" ? "hidden" : field.readOnly ? "read-only" : outer;
    const path = `${owner}.${name}`;
    return [[path, own], ...exposuresOf(path, field.fields ?? {}, own)];
  });
}

type SettingSpec = string | { readonly env: string; readonly default?: string | undefined };

/** Describes which tokens are accepted, and which claim holds their roles. */
export function jwtText(
  jwt:
    | {
        issuer: SettingSpec;
        audience: SettingSpec;
        jwks?: SettingSpec | undefined;
        defaultRole?: string | undefined;
        rolesClaim?: string | undefined;
      }
    | undefined,
): string | undefined {
  const text = (it: SettingSpec) =>
    typeof it === "string"
      ? it
      : `$${it.env}${it.default === undefined ? "" : ` or ${it.default}`}`;
  return (
    jwt &&
    `issuer ${text(jwt.issuer)}; audience ${text(jwt.audience)}; keys ${jwt.jwks === undefined ? "discovered" : text(jwt.jwks)}; roles in ${jwt.rolesClaim ?? "roles"}${jwt.defaultRole === undefined ? "" : `, or else ${jwt.defaultRole}`}`
  );
}

const pairsText = (pairs: Readonly<Record<string, string>>) =>
  Object.entries(pairs)
    .map(([name, source]) => `${name} from ${source}`)
    .join(", ");

function callerText({ entity, by, role, claims }: CallerLookup): string {
  const taken = pairsText({ ...(role !== undefined && { "the role": role }), ...claims });
  return `the ${entity.name} with ${pairsText(by)}${taken && `; ${taken}`}`;
}

function unlessEmpty(entries: readonly (readonly [string, unknown])[]): object | undefined {
  const present = entries.filter(([, value]) => value !== undefined && value !== "");
  return present.length > 0 ? Object.fromEntries(present) : undefined;
}

/**
 * Returns the real types of the arguments that JSON Schema can only describe as strings, by path.
 */
function stringsIn(fields: Fields): object | undefined {
  const entries = (inner: Fields, prefix: string): [string, object][] =>
    Object.entries(inner).flatMap(([name, field]) => {
      const { type, minimum, maximum, scale, zone } = field;
      if (field.fields) return entries(field.fields, `${prefix}${name}.`);
      if (zone === false) return [[prefix + name, { format: "local-date-time" }]];
      return isNumberInString(field) || !isComparable(field)
        ? [[prefix + name, { format: type, minimum, maximum, scale }]]
        : [];
    });
  return unlessEmpty(entries(fields, ""));
}

function rowSchemaOf({ table }: Entity, paths: readonly string[], returns: unknown): JsonSchema {
  return new View(table, paths, { isExplicit: returns !== undefined, format: "objects" }).schema;
}

/**
 * Returns the schema of one record of a default page, since a table's output schema does not
 * describe its columns. The same goes for a record with children.
 */
function rowOf(tool: Tool): JsonSchema | undefined {
  const { listFormat, shownPaths: shown } = traitsOf(tool);
  const hasChildren = tool.entity && groupByRelation(tool.entity.table, shown ?? []).length > 0;
  if (listFormat === undefined && !hasChildren) return undefined;
  if (tool.entity) {
    const paths = tool.many === undefined ? shown : pathsShownBy(tool);
    return paths && rowSchemaOf(tool.entity, paths, tool.returns);
  }
  return tool.output && listFormat === "table" ? outputSchema(tool.output) : undefined;
}

/** Returns the columns that a caller's own query can name, by entity. */
function tablesOf(tool: Tool): object | undefined {
  const tables = toolsOfKind([tool], "explore").flatMap(({ entities }) =>
    entities.map(({ plural, table }) => {
      const { properties } = new View({ ...table, isUnmanaged: false }, undefined).schema;
      return [plural, { properties }] as const;
    }),
  );
  return unlessEmpty(tables);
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
