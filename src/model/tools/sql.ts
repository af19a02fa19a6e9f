import { code } from "../../diagnostics/diagnostic.js";
import { allEngines } from "../../engines/index.js";
import { resolveOutput } from "../value-fields.js";
import { parametersIn, reportUnused, resolveInputs, splitInputs } from "./inputs.js";
import { type ResolveContext, type SqlTool } from "./tool.js";
import { computedResult, noPaths, noUserCode, type StandaloneKindDefinition } from "./traits.js";

export const sqlKind: StandaloneKindDefinition<SqlTool> = {
  options: ["input", "output", "one", "writes", "format", "idempotent"],
  usage: "sql",
  resolve: resolveSql,
  forReader: (tool) => tool,
  traits: ({ output, one, format, statements, writes }) => ({
    ...noPaths,
    ...noUserCode,
    ...computedResult(
      () => output ?? { changed: { type: "integer" } },
      output && !one ? format : undefined,
    ),
    rawSql: statements,
    writes,
  }),
};

function resolveSql({ base, spec, format, problems }: ResolveContext): SqlTool | undefined {
  const { name, place } = base;
  const { sql = "", input = {}, output = {}, one = false, writes = false } = spec;
  const inputFields = resolveInputs(spec, place, problems);
  if (Object.keys(output).length === 0 && (one || !writes)) {
    return problems.report(
      "missing-key",
      place.key,
      `${code(name)} has no \`output\``,
      "give the fields of one row",
    );
  }
  const statements = Object.fromEntries(
    allEngines.map((engine) => [engine.name, typeof sql === "string" ? sql : sql[engine.name]]),
  );
  for (const [dialect, text] of Object.entries(statements)) {
    if (text === undefined) continue;
    const used = parametersIn(text);
    for (const parameter of used.filter((it) => !Object.hasOwn(input, it)))
      problems.reportUnknown(place.at("sql", dialect), "parameter", parameter, Object.keys(input));
    if (used.every((it) => Object.hasOwn(input, it))) reportUnused(inputFields, text, problems);
  }
  return {
    ...base,
    kind: "sql",
    statements,
    ...splitInputs(inputFields),
    output: resolveOutput(spec, place, problems),
    one,
    writes,
    format,
  };
}
