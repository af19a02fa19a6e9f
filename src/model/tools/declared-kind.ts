import { code } from "../../diagnostics/diagnostic.js";
import { joinList } from "../../runtime/text/wording.js";
import type { Declared } from "../../spec/load.js";
import type { Problems } from "../../spec/problems.js";
import {
  commonToolKeys,
  entityKinds,
  standaloneKinds,
  type DeclaredKind,
  toolKinds,
  type ToolSpec,
} from "../../spec/tool-schema.js";
import { kinds } from "./kinds.js";

export function kindOf(
  { name, value: spec, place }: Declared<ToolSpec>,
  problems: Problems,
): DeclaredKind | undefined {
  const [kind, second] = toolKinds.filter((it) => spec[it] !== undefined);
  if (!kind) {
    const others = standaloneKinds.map((it) => code(kinds[it].usage));
    return problems.report(
      "missing-key",
      place.key,
      `${code(name)} does not say what it does`,
      `give it one of ${joinList(entityKinds.map(code), "or")} with an entity, ${others.slice(0, -1).join(", ")}, or ${others.at(-1)}`,
    );
  }
  if (second)
    return problems.report(
      "invalid-tool",
      place.at(second).key,
      `a tool cannot be both ${code(kind)} and ${code(second)}`,
      "make two tools",
    );
  const { options } = kinds[kind];
  const allowed: string[] = [kind, ...commonToolKeys, ...options];
  const misplaced = Object.keys(spec).filter((key) => !allowed.includes(key));
  for (const key of misplaced) {
    problems.report(
      "unknown-key",
      place.at(key).key,
      `${code(key)} does not apply to ${/^[aeiu]/.test(kind) ? "an" : "a"} ${kind} tool`,
      `it takes ${joinList(options.map(code), "and")}`,
    );
  }
  return misplaced.length === 0 ? kind : undefined;
}
