import { type ChangeRule, changeRules, type LintRule, lintRules } from "./rules.js";

/** Every diagnostic's code, with what it means. Codes are stable: scripts may match on them. */
export const errorCodes = {
  "unreadable-file": "A spec, included file or data file is missing or cannot be read.",
  "too-large": "A file exceeds a size limit.",
  syntax: "The file is not valid YAML, or exceeds a limit on nesting or aliases.",
  "newer-language": "The spec is written for a later version of the language.",
  "unknown-key": "A key is not part of the language, or not allowed in this place.",
  "missing-key": "A required key is absent.",
  "unknown-type": "A field's type does not exist.",
  "invalid-value": "A value has the wrong form, or is outside what its field allows.",
  "invalid-name": "A name has the wrong form, or is reserved.",
  "duplicate-name": "A name is defined twice, or two derived names are the same.",
  "unknown-name": "A name is used, but is not declared.",
  "invalid-field": "A field's options contradict its type or each other.",
  "unusable-field": "The field exists, but cannot be used in this place.",
  "invalid-tool": "A tool could never succeed as it is declared.",
  "invalid-example": "An example does not fit its tool.",
  "needs-example": "No sample value for the contract tests could be found for a field.",
  "invalid-data": "A data file does not fit its entity.",
  "invalid-sql":
    "A statement or a computed field's expression does not fit the tables or the tool.",
  "destructive-change":
    "A migration would drop or narrow stored values, and `--allow-drop` does not name them.",
  "impossible-change": "No migration can convert the stored records to the new schema.",
  "invalid-migration": "The migrations or their snapshot are damaged, out of order or duplicated.",
  "missing-migration": "The schema has changed, and its migration has not been generated.",
  "foreign-file": "A file that mcpgen did not write would be overwritten or blocks the output.",
  "invalid-manifest": "The manifest is damaged, or was written by a later mcpgen.",
  "version-mismatch":
    "The generated code or the installed runtime is from another version of mcpgen.",
  "changed-file": "A generated file differs from what the spec would generate.",
  "missing-file": "A generated file is absent.",
  "stale-file": "A generated file no longer corresponds to anything in the spec.",
  "database-drift":
    "A database that mcpgen does not manage differs from the spec, so calls would fail.",
  "needs-decision": "`import --update` cannot merge a change of the source with your edits.",
  "over-budget": "The tool list or a result has more tokens than `budget` allows.",
  "cannot-run": "The command could not run at all.",
} as const;

export const warningCodes = {
  "unused-data": "A data file has a column or property that is not loaded.",
  "not-imported": "Part of an import's source was left out of the spec, or changed.",
  "kept-edit": "`import --update` kept what you wrote, although the source says something else.",
  "database-difference":
    "A database that mcpgen does not manage differs from the spec, and calls still work.",
  "no-tools": "The server has no tools, resources or prompts.",
  "missing-package":
    "Generated code needs a package that is not installed, or is not a dependency for production.",
  "unused-ignore": "An entry of `lint.ignore` matches no finding.",
} as const;

export type Code = keyof typeof errorCodes | keyof typeof warningCodes | LintRule | ChangeRule;

const warnings = new Set([
  ...Object.keys(warningCodes),
  ...Object.entries(lintRules).flatMap(([id, { severity }]) => (severity === "error" ? [] : [id])),
  ...Object.entries(changeRules).flatMap(([id, { impact }]) => (impact === "breaking" ? [] : [id])),
]);

export function severityOf(code: Code): "error" | "warning" {
  return warnings.has(code) ? "warning" : "error";
}
