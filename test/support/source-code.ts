import { readdirSync } from "node:fs";
import { parseSync } from "oxc-parser";
import { fixture } from "./project.js";

/** The path and text of each source file. The helper's program is built from the others. */
export const sourceFiles = ["src", "workbench"]
  .flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((it) => `${folder}/${it.replaceAll("\\", "/")}`),
  )
  .filter((path) => /\.tsx?$/.test(path) && !path.endsWith("/helper/program.ts"))
  .map((path) => ({ path, text: fixture(path) }));

/** Returns a syntax node and all that are inside it. */
export function nodesIn(node, found = []) {
  if (node === null || typeof node !== "object") return found;
  if (typeof node.type === "string") found.push(node);
  for (const child of Object.values(node)) nodesIn(child, found);
  return found;
}

/** Returns the text of a string literal, or of a template literal that has no expressions. */
export function stringOf(node) {
  if (node?.type === "TemplateLiteral" && node.expressions.length === 0)
    return node.quasis[0].value.cooked;
  return node?.type === "Literal" && typeof node.value === "string" ? node.value : undefined;
}

/** Returns the words that one node spells out: a string, a key, or the words of a regular expression. */
export function wordsOf(node) {
  if (node.regex) return node.regex.pattern.split(/\\.|\W/);
  if (node.type === "Property" && !node.computed) return [node.key.name];
  return [stringOf(node)];
}

/** Returns "path: code" for each syntax node of the file that the predicate accepts. */
export function findNodes({ path, text }, predicate) {
  const { program, errors } = parseSync(path, text);
  if (errors.length > 0) throw new Error(`Cannot parse ${path}: ${errors[0].message}`);
  const nodes = nodesIn(program);
  return nodes
    .filter((node) => predicate(node, nodes))
    .map(({ start, end }) => `${path}: ${text.slice(start, end)}`);
}
