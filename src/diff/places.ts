import type { Server, SpecField } from "../model/model.js";
import { isInside, rootOf, splitPath } from "../runtime/values/paths.js";
import type { Place } from "../spec/place.js";
import { shownFields } from "../surface/details.js";
import type { Change } from "./change.js";
import { originOf } from "./origins.js";

/** Returns the place in the spec of what changed or, if that was removed, of what contained it. */
export function placeOf(change: Change, server: Server): Place {
  const { on, at, rule } = change;
  const { place, tools, resources, prompts } = server;
  const [name = "", part = ""] = splitPath(at);
  const keyOrServerName = (key: string, ...rest: string[]) =>
    place.has(key) ? place.at(key, ...rest).key : place.at("name");
  if (on === "server" && rule.startsWith("access") && at !== server.name)
    return placeOfRoleChange(at, server) ?? keyOrServerName("auth");
  if (on === "server")
    return rule === "discovery-changed" ? keyOrServerName("discovery") : place.at("name");
  if (on === "field")
    return new Map(shownFields(server)).get(at)?.place.key ?? keyOrServerName("entities", name);
  if (on === "toolset") return keyOrServerName("toolsets", name);
  if (on === "resource")
    return (
      (entityField(change, server) ?? resources.find((it) => it.name === name))?.place.key ??
      keyOrServerName("resources")
    );
  if (on === "prompt") {
    const argument = prompts
      .find((it) => it.name === name)
      ?.arguments.find((it) => it.name === part);
    return argument?.field.place.key ?? keyOrServerName("prompts", name);
  }
  const tool = tools.find((it) => it.name === name);
  if (!tool) return keyOrServerName("tools");
  const argument = tool.arguments.find((it) => it.name === part)?.field;
  const returned =
    entityField(change, server) ??
    (tool.entity ? undefined : new Map(Object.entries(tool.output ?? {})).get(part));
  const field = rule.startsWith("output") ? returned : (argument ?? returned);
  return (field ?? tool).place.key;
}

/** `at` starts with a role, whose name may have dots, and goes on with a tool or an entity. */
function placeOfRoleChange(at: string, { roles, tools, entities }: Server): Place | undefined {
  const [role = rootOf(at)] = roles
    .filter((it) => isInside(at, it))
    .sort((a, b) => b.length - a.length);
  const name = rootOf(at.slice(role.length + 1));
  const tool = tools.find((it) => it.name === name);
  const entity = tool?.entity ?? entities.find((it) => it.name === name);
  return entity?.place.at("access", role).key ?? tool?.place.at("roles").key;
}

/** Finds the entity field that a change is about, by its current or previous name. */
function entityField(change: Change, server: Server): SpecField | undefined {
  const [owner, part] = splitPath(originOf(change, server) ?? "");
  const entity = server.entities.find(({ name }) => name === owner);
  if (!entity || part === undefined) return undefined;
  const fields = new Map(Object.entries(entity.table.fields));
  return fields.get(part) ?? [...fields.values()].find(({ renamedFrom }) => renamedFrom === part);
}
