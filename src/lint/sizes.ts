import { code } from "../diagnostics/diagnostic.js";
import type { Resource } from "../model/resources.js";
import type { Finding, Subject } from "./rule.js";

const mostTools = 40;
const mostArguments = 20;
const longestNames = 59;
const mostAlike = 10;

export function* tooManyTools({ server }: Subject): Generator<Finding> {
  const { tools, toolsets, discovery, name, place } = server;
  if (discovery === "on_demand" || tools.length <= mostTools) return;
  const inSmallSets = new Set([...toolsets.values()].filter((it) => it.length <= mostTools).flat());
  if (inSmallSets.size === tools.length) return;
  yield {
    at: name,
    place: place.at("name"),
    message: `the list has ${tools.length} tools: every request pays for them all, and some hosts drop those past ${mostTools}`,
    fix: "set `discovery: on_demand`, put every tool in one of some smaller `toolsets`, or offer fewer",
  };
}

export function* tooManyArguments({ server }: Subject): Generator<Finding> {
  for (const tool of server.tools) {
    const [{ length }, noun, key] =
      "filters" in tool
        ? [tool.filters, "filters", "filters"]
        : "given" in tool
          ? [tool.given, "fields", "fields"]
          : [tool.arguments, "arguments", "input"];
    if (length <= mostArguments) continue;
    yield {
      at: tool.name,
      place: tool.place.at(key).key,
      message: `${code(tool.name)} takes ${length} ${noun}: every request pays for them, and a model picks the wrong one`,
      fix: `name at most ${mostArguments} in the tool's ${code(key)}, or split it by task`,
    };
  }
}

export function* longName({ server }: Subject): Generator<Finding> {
  for (const { name, place } of server.discovery === "list" ? server.tools : []) {
    const length = server.name.length + name.length;
    if (length <= longestNames) continue;
    yield {
      at: name,
      place: place.key,
      message: `${code(server.name)} and ${code(name)} come to ${length} characters: hosts join them, and some leave out a tool past ${longestNames}`,
      fix: "shorten either name",
    };
  }
}

export function* manyResources({ server }: Subject): Generator<Finding> {
  const families = new Map<string, Resource[]>();
  for (const resource of server.resources) {
    if (resource.entity && resource.variables.length > 0) continue;
    const stem = resource.uri.replace(/[^/:=]*\/?$/, "");
    const family = families.get(stem) ?? [];
    family.push(resource);
    families.set(stem, family);
  }
  for (const [stem, [first, ...rest]] of families) {
    if (!first || rest.length < mostAlike) continue;
    yield {
      at: first.name,
      place: first.place.key,
      message: `${rest.length + 1} fixed resources start with ${code(stem)}: hosts list each one, so the list grows with the content`,
      fix: `keep them as the records of an entity, behind one template such as ${code(`${stem}{id}`)}`,
    };
  }
}
