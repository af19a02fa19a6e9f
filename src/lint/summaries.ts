import { code } from "../diagnostics/diagnostic.js";
import type { Entity, Server, SpecField } from "../model/model.js";
import { fieldOf } from "../model/paths.js";
import { traitsOf } from "../model/tools/kinds.js";
import { pathsShownBy } from "../model/tools/usage.js";
import { isBinary, isLarge } from "../runtime/values/field.js";
import type { Place } from "../spec/place.js";
import { shownPaths } from "../surface/resources.js";
import { visibleFields } from "./fields.js";
import type { Finding, LintContext } from "./rule.js";

const maxValues = 12;
const maxShortTextLength = 200;
const fewRecords = 5;

/** The paths that a list shows by default, and where the spec chooses them. */
interface Summary {
  readonly at: string;
  readonly key: "summary" | "returns";
  readonly place: Place;
  readonly entity: Entity;
  readonly paths: readonly string[];
}

/** Lists that share an entity's summary count once. */
function summariesOf({ tools, resources }: Server): Summary[] {
  const searches = tools.flatMap((tool) =>
    tool.entity && (traitsOf(tool).pageSize ?? 0) > fewRecords
      ? [{ ...tool, paths: pathsShownBy(tool) }]
      : [],
  );
  const pages = resources.flatMap((it) =>
    it.entity && !it.key ? [{ ...it, paths: shownPaths(it) }] : [],
  );
  const all = [...searches, ...pages].map(({ name, place, entity, returns, paths }): Summary =>
    returns
      ? { at: name, key: "returns", place: place.at("returns"), entity, paths }
      : { at: entity.name, key: "summary", place: entity.place.at("summary"), entity, paths },
  );
  return [...new Map(all.map((it) => [`${it.key} ${it.at}`, it])).values()];
}

function leavesOf({ table }: Entity, path: string): SpecField[] {
  return visibleFields("", { [path]: fieldOf(table, path) })
    .map(({ field }) => field)
    .filter(({ fields }) => !fields);
}

export function* wideSummary({ server }: LintContext): Generator<Finding> {
  for (const { at, key, place, entity, paths } of summariesOf(server)) {
    const { length } = paths.flatMap((path) => leavesOf(entity, path));
    if (length <= maxValues) continue;
    yield {
      at,
      place: place.key,
      message: `a page of ${code(at)} shows ${length} values of each record, which cost tokens in every row`,
      fix: `name the few that tell records apart in ${code(key)}`,
    };
  }
}

export function* longSummary({ server }: LintContext): Generator<Finding> {
  for (const { at, key, place, entity, paths } of summariesOf(server)) {
    for (const [index, path] of paths.entries()) {
      // Bytes show as their size, unless `returns` names them.
      const isWhole = key === "returns" && isBinary(fieldOf(entity.table, path));
      const isLong = leavesOf(entity, path).some(
        ({ type, maxLength = Infinity }) =>
          isLarge({ type }) && !isBinary({ type }) && maxLength > maxShortTextLength,
      );
      if (!isWhole && !isLong) continue;
      yield {
        at: `${at}.${path}`,
        place: place.at(index),
        message: `a page of ${code(at)} shows all of ${code(path)} in every row, which can cost more than the other columns together`,
        fix: `leave it out of ${code(key)}, and let a get tool return it`,
      };
    }
  }
}
