import { expect, test } from "vitest";
import { toolKinds } from "../src/spec/tool-schema.js";
import { findNodes, nodesIn, sourceFiles, wordsOf } from "./support/source-code.js";

/** Returns the expressions that a node compares, or that it looks up in one another. */
function operandsOf(node) {
  if (node.type === "BinaryExpression") return [node.left, node.right];
  if (node.type === "SwitchStatement")
    return [node.discriminant, ...node.cases.map((it) => it.test)];
  // A table with a name has a type that makes it exhaustive, but one written in place does not.
  if (node.type === "MemberExpression" && node.object.type !== "Identifier")
    return node.computed ? [node.object, node.property] : [];
  const method = node.type === "CallExpression" && node.callee.property?.name;
  return ["includes", "indexOf", "has", "test"].includes(method)
    ? [node.callee.object, ...node.arguments]
    : [];
}

function isKind(node) {
  if (node?.type === "ChainExpression") return isKind(node.expression);
  return (node?.property ?? node)?.name === "kind";
}

/** Whether an expression, or the variable of the file that it names, spells out a kind of tool. */
function namesKind(node, nodes) {
  const variable =
    node?.type === "Identifier" &&
    nodes.find((it) => it.type === "VariableDeclarator" && it.id.name === node.name);
  return nodesIn(variable ? variable.init : node)
    .flatMap(wordsOf)
    .some((word) => toolKinds.includes(word));
}

const branchesIn = (file) =>
  findNodes(file, (node, nodes) => {
    const operands = operandsOf(node);
    return operands.some(isKind) && operands.some((it) => !isKind(it) && namesKind(it, nodes));
  });

test("no code branches on a tool's kind", () => {
  // The runtime's tools have no kinds.
  const files = sourceFiles.filter(
    ({ path, text }) => !path.startsWith("src/runtime/") && /\bkind\b/.test(text),
  );
  expect(files.map(({ path }) => path)).toContain("src/model/tools/kinds.ts");
  expect(files.flatMap(branchesIn)).toEqual([]);
});

test.for([
  'if (tool.kind === "search") run();',
  'tools.filter(({ kind }) => "custom" !== kind);',
  'tools[0]?.kind === "sql";',
  'switch (tool.kind) { case "get": run(); }',
  '["create", "update"].includes(tool.kind);',
  'const lists = new Set(["search"]); lists.has(tool.kind);',
  "const verb = { delete: a }[tool.kind];",
  "/^(?:get|search)$/.test(tool.kind);",
])("the check finds %s", (text) => {
  expect(branchesIn({ path: "example.ts", text })).toHaveLength(1);
});

test.for([
  "const table: Record<ToolKind, Entry> = { get, search }; table[tool.kind];",
  'toolsOfKind(tools, "sql");',
  'node.kind === "list";',
  'actionOf(tool) === "create";',
])("the check allows %s", (text) => {
  expect(branchesIn({ path: "example.ts", text })).toEqual([]);
});
