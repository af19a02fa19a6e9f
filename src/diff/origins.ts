import { groupBy } from "../model/group-by.js";
import type { Server } from "../model/model.js";
import { traitsOf } from "../model/tools/kinds.js";
import { joinList } from "../runtime/text/wording.js";
import { rootOf, splitPath } from "../runtime/values/paths.js";
import type { Change } from "./change.js";

/** Returns the dotted name of the entity field behind a change to a tool or resource. */
export function originOf({ on, at }: Change, { tools, resources }: Server): string | undefined {
  const [name, ...path] = splitPath(at);
  const tool = on === "tool" ? tools.find((it) => it.name === name) : undefined;
  const read = tool && traitsOf(tool).reads?.find(({ entity }) => entity.plural === path[0]);
  if (read && path.length > 1) return [read.entity.name, ...path.slice(1)].join(".");
  const { entity } = (on === "resource" ? resources.find((it) => it.name === name) : tool) ?? {};
  const part = tool && path[0] === traitsOf(tool).wrapper ? path.slice(1) : path;
  return entity && part.length > 0 ? [entity.name, ...part].join(".") : undefined;
}

interface TracedChange extends Change {
  readonly origin: string | undefined;
  readonly accepted: string | undefined;
}

/** Editing one field changes every tool that has it, so those changes are merged into one. */
export function mergeByOrigin<T extends TracedChange>(changes: readonly T[]): T[] {
  const groups = groupBy(changes, (it) =>
    it.origin === undefined ? it : JSON.stringify([it.origin, it.rule, it.message, it.accepted]),
  );
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (first?.origin === undefined || group.length === 1) return group;
    const owners = new Set(group.map(({ at }) => rootOf(at)));
    const message = `${first.message}, in ${joinList([...owners], "and")}`;
    return [{ ...first, at: first.origin, message }];
  });
}
