import { explorerOf } from "../../model/tools/explore.js";
import type { DescribeTool, ExploreTool } from "../../model/tools/tool.js";
import { Code, literal } from "../text.js";
import { type Body, type BodyScope, namedTables } from "./body.js";

export function exploreBody(tool: ExploreTool, scope: BodyScope): Body {
  const { file, context } = scope;
  const { statement: explorer, inputFields } = context.symbols.tool(tool);
  const { descriptions, ...rest } = explorerOf(tool).definition;
  const definition = {
    ...rest,
    tables: namedTables(tool.entities, scope),
    ...(descriptions && { descriptions: new Code(literal(descriptions, 1)) }),
  };
  file.addConstant({
    name: explorer,
    value: `new ${file.runtime("EntityExplorer", "explore")}(${literal(definition, 1)})`,
    isExported: tool.describedBy !== undefined,
    doc: "A query reads only the caller's rows and fields of these tables.",
  });
  file.addConstant({
    name: inputFields,
    value: `${explorer}.input()`,
    isExported: true,
    doc: "Its description lists the tables. `surface.json` has that text as each role gets it.",
  });
  return {
    declaresInput: true,
    variantFor: `(roles) => ${explorer}.variantFor(roles)`,
    output: `${file.runtime("selectedRows", "explore")}()`,
    call: `store.sql.select(${explorer}, input)`,
  };
}

export function describeBody({ explore }: DescribeTool, { file, context }: BodyScope): Body {
  const explorer = file.value(context.toolModule(explore), context.symbols.tool(explore).statement);
  return {
    variantFor: `(roles) => (${explorer}.isLarge(roles) ? {} : undefined)`,
    output: `${file.runtime("tableLines", "explore")}()`,
    context: "{ caller }",
    call: `${explorer}.describe(input.tables, caller.roles)`,
  };
}
