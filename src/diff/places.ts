import type { Server } from "../model/model.js";
import type { Place } from "../spec/place.js";
import type { Change } from "./change.js";

/** Where the spec has what changed or, if that is gone, what held it. */
export function placeOf({ on, at, rule }: Change, server: Server): Place {
  const { place, tools, resources, prompts } = server;
  const [name = "", part = ""] = at.split(".");
  const orName = (key: string, ...rest: string[]) =>
    place.at(key) === place ? place.at("name") : place.at(key, ...rest).key;
  if (rule.startsWith("access") && name !== server.name) {
    const entity =
      tools.find((it) => it.name === part)?.entity ??
      server.entities.find((it) => it.name === part);
    return (
      entity?.place.at("access", name).key ??
      tools.find((it) => it.name === part)?.place.at("roles").key ??
      orName("auth")
    );
  }
  if (on === "server") return rule === "discovery-changed" ? orName("discovery") : place.at("name");
  if (on === "toolset") return orName("toolsets", name);
  if (on === "resource")
    return resources.find((it) => it.name === name)?.place.key ?? orName("resources");
  if (on === "prompt") {
    const argument = prompts
      .find((it) => it.name === name)
      ?.arguments.find((it) => it.name === part);
    return argument?.field.place.key ?? orName("prompts", name);
  }
  const tool = tools.find((it) => it.name === name);
  if (!tool) return orName("tools");
  const argument = tool.arguments.find((it) => it.name === part)?.field;
  const returned = new Map(
    Object.entries(tool.entity ? tool.entity.table.fields : (tool.output ?? {})),
  );
  const field = rule.startsWith("output") ? returned.get(part) : (argument ?? returned.get(part));
  return (field ?? tool).place.key;
}
