import { code } from "../../diagnostics/diagnostic.js";
import { allEngines } from "../../engines/index.js";
import { splitAtParameters } from "../../runtime/sql/parameters.js";
import { resolveOutput, resolveValueFields } from "../value-fields.js";
import { argumentsOf, type ResolveContext, type SqlTool } from "./tool.js";
import { computedResult, noPaths, type StandaloneKindDefinition } from "./traits.js";

export const sqlKind: StandaloneKindDefinition<SqlTool> = {
  options: ["input", "output", "one", "writes", "format"],
  usage: "sql",
  resolve: resolveSql,
  traits: ({ output, one, format, statements, writes }) => ({
    ...noPaths,
    ...computedResult(
      () => output ?? { changed: { type: "integer" } },
      output && !one ? format : undefined,
    ),
    api: undefined,
    rawSql: statements,
    hasHandler: false,
    writes,
  }),
};

function resolveSql({ base, spec, format, problems }: ResolveContext): SqlTool | undefined {
  const { name, place } = base;
  const { sql = "", input = {}, output = {}, one = false, writes = false } = spec;
  const inputFields = resolveValueFields(input, place.at("input"), problems);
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
    const used = splitAtParameters(text).filter((_, at) => at % 2 === 1);
    for (const parameter of used.filter((it) => !Object.hasOwn(input, it)))
      problems.reportUnknown(place.at("sql", dialect), "parameter", parameter, Object.keys(input));
    for (const unused of used.every((it) => Object.hasOwn(input, it))
      ? Object.keys(inputFields).filter((it) => !used.includes(it))
      : []) {
      problems.report(
        "invalid-tool",
        place.at("input", unused).key,
        `the SQL does not use ${code(unused)}, so the argument would be ignored`,
        `write \`:${unused}\` in it`,
      );
    }
  }
  return {
    ...base,
    kind: "sql",
    statements,
    arguments: argumentsOf(inputFields),
    output: resolveOutput(spec, place, problems),
    one,
    writes,
    format,
  };
}
