import { snakeCase } from "change-case";
import { code } from "../diagnostics/diagnostic.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";

/** The longest tool name that every host accepts. */
const maxNameLength = 64;

const identifier = {
  pattern: /^[A-Za-z_]\w*$/,
  rule: "use ASCII letters, digits and _, and do not start with a digit",
};
const word = {
  pattern: /^[A-Za-z]\w*$/,
  rule: "use ASCII letters, digits and _, and start with a letter",
};

const label = {
  pattern: /^[A-Za-z][\w-]*$/,
  rule: "use ASCII letters, digits, - and _, and start with a letter",
};

const rules = {
  server: label,
  resource: label,
  prompt: label,
  toolset: label,
  role: {
    pattern: /^[A-Za-z][\w:./@-]*$/,
    rule: "use ASCII letters, digits and _ - : . / @, and start with a letter",
  },
  api: label,
  entity: word,
  plural: word,
  field: identifier,
  relation: identifier,
  argument: identifier,
  tool: {
    pattern: /^[a-z][a-z0-9_]*$/,
    rule: "use snake_case: lower-case ASCII letters, digits and _",
  },
};

const storedNameKeys: Partial<Record<keyof typeof rules, string>> = {
  field: "column",
  entity: "table",
};

export function isValidName(
  noun: keyof typeof rules,
  name: string,
  place: Place,
  problems: Problems,
): boolean {
  const hint = nameError(noun, name);
  if (hint === undefined) return true;
  const key = storedNameKeys[noun];
  const stored = key === undefined ? "" : `; ${code(key)} may hold any stored name`;
  problems.report(
    "invalid-name",
    place,
    `${code(name)} is not a valid ${noun} name`,
    hint + stored,
  );
  problems.markBroken(name);
  return false;
}

export function nameError(noun: keyof typeof rules, name: string): string | undefined {
  const { pattern, rule } = rules[noun];
  if (name.length > maxNameLength) return `use at most ${maxNameLength} characters`;
  if (!pattern.test(name))
    return pattern.test(snakeCase(name)) ? `did you mean ${code(snakeCase(name))}?` : rule;
  // Every record would seem to have such a field, and every entity a rule for such a role.
  const isInherited = (rules[noun] === identifier || noun === "role") && name in Object.prototype;
  return isInherited
    ? "every JavaScript object has a property of that name, so choose another"
    : undefined;
}

/** Reports names that are used twice. */
export class NameRegistry {
  readonly #places = new Map<string, Place>();
  readonly #problems: Problems;

  constructor(problems: Problems) {
    this.#problems = problems;
  }

  claim(name: string, place: Place, message: string, hint?: string): boolean {
    const first = this.#places.get(name);
    if (first) this.#problems.reportDuplicate(place, first, message, hint);
    else this.#places.set(name, place);
    return !first;
  }
}
