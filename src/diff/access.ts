import { joinList } from "../runtime/text/wording.js";
import { memberOf } from "../runtime/values/path-parser.js";
import { splitPath } from "../runtime/values/paths.js";
import { type Change, type Difference, matchByName } from "./change.js";
import type { ListedTool, Schema, SurfaceDocument } from "./document.js";
import { impliesAll } from "./implication.js";
import { parseAssignments, parseConditions, parseGrant, parseGrantKey } from "./rules-text.js";

// This file finds the changes after which some caller can see or do more than before.

function widening(at: string, message: string): Difference {
  return { rule: "access-changed", at, message };
}

export function* authChanges(
  before: SurfaceDocument,
  after: SurfaceDocument,
): Generator<Difference> {
  const at = after.server.name;
  const [old, next] = [before.details, after.details];
  if (old?.auth && !next?.auth) yield widening(at, "callers are no longer authenticated");
  for (const method of old?.auth ? (next?.auth ?? []) : [])
    if (!old?.auth?.includes(method)) yield widening(at, `${method} is now accepted`);
  if (old?.jwt !== undefined && next?.jwt !== undefined && old.jwt !== next.jwt)
    yield widening(at, `the accepted tokens change from (${old.jwt}) to (${next.jwt})`);
  for (const [key, subject] of [
    ["caller", "the caller's record changes"],
    ["session", "the settings that the database's policies see change"],
  ] as const)
    if (old && old[key] !== next?.[key])
      yield widening(at, `${subject} from (${old[key] ?? "none"}) to (${next?.[key] ?? "none"})`);
  if (old?.access && !next?.access) yield widening(at, "the entities no longer have access rules");
  else if (before.roles && !after.roles) yield widening(at, "callers no longer need a role");
}

/** Roles add up, so each role's rule is judged alone. */
export function* grantChanges(
  { details: old }: SurfaceDocument,
  { details: next }: SurfaceDocument,
): Generator<Difference> {
  if (!old?.access || !next?.access) return;
  const entityOf = (key: string) => parseGrantKey(key).entity;
  const [had, has] = [old.access, next.access].map((it) => Object.keys(it).map(entityOf));
  for (const at of new Set([...Object.keys(old.access), ...Object.keys(next.access)])) {
    const [entity, from, to] = [entityOf(at), old.access[at], next.access[at]];
    // An entity that is added or removed is reported through its tools.
    if (from === to || !had?.includes(entity) || !has?.includes(entity)) continue;
    const [was, is] = [parseGrant(from), parseGrant(to)];
    const isShown = (field: string) =>
      !is.hide.includes(field) && (next.fields?.[`${entity}.${field}`] ?? "hidden") !== "hidden";
    const isWider =
      to !== undefined &&
      (is.can.some((it) => !was.can.includes(it)) ||
        !impliesAll(is.where, was.where) ||
        was.hide.some(isShown));
    const change = `from (${from ?? "nothing"}) to (${to ?? "nothing"})`;
    yield isWider
      ? widening(at, `the rule widens ${change}`)
      : { rule: "access-tightened", at, message: `the rule changes ${change}` };
  }
}

export function* exposureChanges(
  before: SurfaceDocument,
  after: SurfaceDocument,
): Generator<Difference> {
  const fieldsOf = ({ details }: SurfaceDocument) => Object.entries(details?.fields ?? {});
  for (const [at, was, is] of matchByName(fieldsOf(before), fieldsOf(after)).kept)
    if (was !== is && was !== "open" && is !== "hidden")
      yield widening(at, `the field is no longer ${was}`);
}

const sections = { tools: "tool", resources: "resource", prompts: "prompt" } as const;

/** Compares the `roles` of each tool, resource and prompt. */
export function* audienceChanges(
  before: SurfaceDocument,
  after: SurfaceDocument,
): Generator<Change> {
  // If roles are no longer needed at all, that is reported once, for the server.
  if (!before.roles || !after.roles) return;
  for (const section of ["tools", "resources", "prompts"] as const) {
    const detailsOf = ({ details }: SurfaceDocument) => Object.entries(details?.[section] ?? {});
    for (const [at, old, next] of matchByName(detailsOf(before), detailsOf(after)).kept) {
      const [had, has] = before.details?.fields
        ? [old.roles, next.roles]
        : [before, after].map((it) => rolesOffered(it, section, at));
      const gained = has?.filter((it) => !had?.includes(it));
      if (!had || gained?.length === 0) continue;
      const message = gained
        ? `it is now open to ${joinList(gained, "and")}`
        : `it no longer needs the role ${joinList(had, "or")}`;
      yield { ...widening(at, message), on: sections[section] };
    }
  }
}

/** Infers `roles` from each role's lists, for a base that does not record them. */
function rolesOffered(
  { roles = {} }: SurfaceDocument,
  section: keyof typeof sections,
  name: string,
): string[] {
  return Object.entries(roles).flatMap(([role, lists]) => {
    const all = [...lists[section], ...(section === "resources" ? lists.resourceTemplates : [])];
    return all.some((it) => (typeof it === "string" ? it : it.name) === name) ? [role] : [];
  });
}

/** Whether a change to one part of a tool's behaviour takes a guard away. */
export function isGuardLost(
  part: string,
  from: string | undefined,
  to: string | undefined,
  { inputSchema }: ListedTool,
): boolean {
  if (part === "confirm") return to === undefined;
  if (part.startsWith("input ")) return from !== undefined;
  if (part === "explore" && from !== "all")
    return to?.split(", ").some((it) => !from?.split(", ").includes(it)) ?? false;
  if (part === "where") return !impliesAll(parseConditions(to), parseConditions(from));
  if (part !== "set") return false;
  const now = parseAssignments(to);
  // A tool with `many` has its arguments under `items`.
  const isArgument = (field: string) =>
    [field, `items.${field}`].some((path) => hasProperty(inputSchema, splitPath(path)));
  return [...parseAssignments(from)].some(
    ([field, source]) =>
      now.get(field) !== source && (source.startsWith("the caller") || isArgument(field)),
  );
}

function hasProperty(schema: Schema, [name, ...rest]: readonly string[]): boolean {
  if (name === undefined) return true;
  const property = memberOf((schema.items ?? schema).properties, name);
  return property !== undefined && hasProperty(property, rest);
}
