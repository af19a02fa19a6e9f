import { ToolError } from "../common/errors.js";
import { isObject } from "../values/json.js";

/** Returns an error that also says which item of a list it is about, such as `items[3]`. */
export function errorAt(list: string, index: number, error: unknown): unknown {
  if (!(error instanceof ToolError) || error.code === "unavailable") return error;
  const item = `${list}[${index}]`;
  const problems = error.problems?.map((it) => ({ ...it, path: `${item}.${it.path}` })) ?? [
    { path: item, message: error.message.replace(/\.$/, "") },
  ];
  const { code, danglingArgument: argument, isExplained } = error;
  return new ToolError(code, problems.map((it) => `${it.path}: ${it.message}.`).join("\n"), {
    cause: error,
    problems,
    isExplained,
    // The arguments of a tool with `many` have their plain names.
    danglingArgument: argument && list !== "items" ? `${list}.${argument}` : argument,
  });
}

/** Works on the items in order, and stops at the first that fails. */
export async function forEachItem<Item, Result>(
  list: string,
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const [index, item] of items.entries()) {
    try {
      if (!isObject(item)) throw new ToolError("invalid_input", "expected an object.");
      results.push(await work(item));
    } catch (error) {
      throw errorAt(list, index, error);
    }
  }
  return results;
}
