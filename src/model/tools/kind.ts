import { code } from "../../diagnostics/diagnostic.js";
import { series } from "../../runtime/text/wording.js";
import type { Declared } from "../../spec/load.js";
import type { Problems } from "../../spec/problems.js";
import {
  commonToolKeys,
  entityKinds,
  keysOfKind,
  type ToolKind,
  toolKinds,
  type ToolSpec,
} from "../../spec/tool-schema.js";

export function kindOf(
  { name, value: spec, place }: Declared<ToolSpec>,
  problems: Problems,
): ToolKind | undefined {
  const [kind, second] = toolKinds.filter((it) => spec[it] !== undefined);
  if (!kind) {
    return problems.report(
      "missing-key",
      place.key,
      `${code(name)} does not say what it does`,
      `give it one of ${series(entityKinds.map(code), "or")} with an entity, \`sql\`, \`http\`, or \`custom: true\``,
    );
  }
  if (second)
    return problems.report(
      "invalid-tool",
      place.at(second).key,
      `a tool cannot be both ${code(kind)} and ${code(second)}`,
      "make two tools",
    );
  const allowed: string[] = [kind, ...commonToolKeys, ...keysOfKind[kind]];
  const misplaced = Object.keys(spec).filter((key) => !allowed.includes(key));
  for (const key of misplaced) {
    problems.report(
      "unknown-key",
      place.at(key).key,
      `${code(key)} does not apply to a ${kind} tool`,
      `it takes ${series(keysOfKind[kind].map(code), "and")}`,
    );
  }
  return misplaced.length === 0 ? kind : undefined;
}
