import { code } from "../diagnostics/diagnostic.js";
import { groupBy } from "../model/group-by.js";
import { maxListedTools } from "../model/limits.js";
import { traitsOf } from "../model/tools/kinds.js";
import type { Finding, LintContext } from "./rule.js";

const maxArguments = 20;
const maxJoinedNameLength = 59;
const maxSimilarResources = 10;

export function* tooManyTools({ server }: LintContext): Generator<Finding> {
  const { tools, toolsets, discovery, name, place } = server;
  if (discovery === "on_demand" || tools.length <= maxListedTools) return;
  const inSmallSets = new Set(
    [...toolsets.values()].filter((it) => it.length <= maxListedTools).flat(),
  );
  if (inSmallSets.size === tools.length) return;
  yield {
    at: name,
    place: place.at("name"),
    message: `the list has ${tools.length} tools: they cost tokens in every request, and some hosts keep only ${maxListedTools}`,
    fix: "set `discovery: on_demand`, put every tool in one of some smaller `toolsets`, or offer fewer",
  };
}

export function* tooManyArguments({ server }: LintContext): Generator<Finding> {
  for (const tool of server.tools) {
    const { writes, inputFields: given, filters } = traitsOf(tool);
    const [{ length }, noun, key] = !tool.entity
      ? [tool.arguments, "arguments", "input"]
      : writes
        ? [given, "fields", "fields"]
        : [filters, "filters", "filters"];
    if (length <= maxArguments) continue;
    yield {
      at: tool.name,
      place: tool.place.at(key).key,
      message: `${code(tool.name)} takes ${length} ${noun}: they cost tokens in every request, and a model may pick the wrong one`,
      fix: `name at most ${maxArguments} in the tool's ${code(key)}, or split it by task`,
    };
  }
}

export function* longName({ server }: LintContext): Generator<Finding> {
  for (const { name, place } of server.discovery === "list" ? server.tools : []) {
    const length = server.name.length + name.length;
    if (length <= maxJoinedNameLength) continue;
    yield {
      at: name,
      place: place.key,
      message: `${code(server.name)} and ${code(name)} total ${length} characters: hosts join them, and some drop a tool if the total exceeds ${maxJoinedNameLength}`,
      fix: "shorten either name",
    };
  }
}

export function* manyResources({ server }: LintContext): Generator<Finding> {
  const fixed = server.resources.filter((it) => !it.entity || it.variables.length === 0);
  const families = groupBy(fixed, ({ uri }) => uri.replace(/[^/:=]*\/?$/, ""));
  for (const [stem, [first, ...rest]] of families) {
    if (!first || rest.length < maxSimilarResources) continue;
    yield {
      at: first.name,
      place: first.place.key,
      message: `${rest.length + 1} fixed resources start with ${code(stem)}: hosts list each one, so the list grows with the content`,
      fix: `keep them as the records of an entity, behind one template such as ${code(`${stem}{id}`)}`,
    };
  }
}
