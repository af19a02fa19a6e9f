import { type ExportDeclarationStructure, StructureKind } from "ts-morph";
import type { Context } from "./context.js";
import { runtimeFolder, type SourceFile } from "./source-file.js";
import { Code, literal, stringLiteral } from "./text.js";

/** What an application imports. */
export function indexFile(context: Context): SourceFile {
  const { server, surface, symbols } = context;
  const file = context.file("index.ts");
  const exported = (
    module: string,
    namedExports: string[],
    isTypeOnly = true,
  ): ExportDeclarationStructure => ({
    kind: StructureKind.ExportDeclaration,
    moduleSpecifier: file.specifier(module),
    namedExports,
    isTypeOnly,
  });
  file.add(
    exported(`${runtimeFolder}/errors.js`, ["ToolError"], false),
    exported(context.path("store.js"), ["openStore", "type Store"], false),
    ...server.entities.map((entity) => {
      const { row, newRow, key } = symbols.entity(entity);
      return exported(context.entityModule(entity), [row, key, newRow]);
    }),
    ...server.tools.map((tool) =>
      exported(context.toolModule(tool), [symbols.tool(tool).input, symbols.tool(tool).output]),
    ),
  );

  const definition = {
    info: surface.info,
    instructions: surface.instructions,
    resultChars: server.resultChars,
    tools: server.tools.map(
      (tool) => new Code(file.value(context.toolModule(tool), symbols.tool(tool).value)),
    ),
  };
  file.add({
    kind: StructureKind.Function,
    name: "createServer",
    docs: ["The server for one connection. Many may share a store."],
    isExported: true,
    parameters: [{ name: "store", type: file.type(context.path("store.js"), "Store") }],
    returnType: file.type("@modelcontextprotocol/server", "McpServer"),
    statements: [
      `return ${file.runtime("server/server", "mcpServer")}(store, ${literal(definition, 1)});`,
    ],
  });
  return file;
}

/** What a host starts. */
export function mainFile(context: Context): SourceFile {
  const file = context.file("main.ts");
  file.run(`${runtimeFolder}/server/stdout.js`);
  const application = ["createServer", "openStore"].map((name) =>
    file.value(context.path("index.js"), name),
  );
  file.add(
    `await ${file.runtime("server/main", "main")}(${stringLiteral(context.server.name)}, { ${application.join(", ")} });`,
  );
  return file;
}
