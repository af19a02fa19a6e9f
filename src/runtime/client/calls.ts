import { errorCodes, ToolError } from "../common/errors.js";
import { recordsIn } from "../tools/child-list.js";
import { mapFields } from "../values/field.js";
import { isJson, isObject, isValues, type Values } from "../values/json.js";
import { isInside } from "../values/paths.js";

/** A connected client of SDK 1.x or 2.x. */
export interface ToolCaller {
  callTool(
    params: { name: string; arguments?: Record<string, unknown> },
    ...options: unknown[]
  ): Promise<Record<string, unknown>>;
}

export interface List<Item> {
  readonly items: Item[];
  readonly total?: number;
  readonly next_cursor?: string;
  readonly hint?: string;
}

/** A search whose items have the fields that `fields` names, or else the default fields. */
export type Search<Input, Item, Default extends keyof Item> = <Chosen extends keyof Item = Default>(
  ...input: Partial<Input> extends Input
    ? [input?: WithFields<Input, Chosen>]
    : [input: WithFields<Input, Chosen>]
) => Promise<List<Pick<Item, NoInfer<Chosen>>>>;

type WithFields<Input, Chosen> = Omit<Input, "fields"> & { fields?: Chosen[] };

/**
 * The types are safe because the server was generated from the same spec. A failed call throws a
 * `ToolError`.
 */
export function call<Result>(
  client: ToolCaller,
  name: string,
  input?: object,
  relations?: readonly string[],
): Promise<Result>;
export async function call(
  client: ToolCaller,
  name: string,
  input: object = {},
  relations: readonly string[] = [],
): Promise<unknown> {
  const { isError, content, structuredContent } = await client.callTool({
    name,
    arguments: { ...input },
  });
  if (!isError) {
    const hasChildren =
      relations.length > 0 && isJson(structuredContent, -Infinity) && isValues(structuredContent);
    return hasChildren ? withChildItems(structuredContent, relations) : structuredContent;
  }
  const [block]: unknown[] = Array.isArray(content) ? content : [];
  const text = isObject(block) ? String(block["text"]) : "";
  const code = errorCodes.find((it) => text.startsWith(`${it}: `));
  throw new ToolError(code ?? "internal", code ? text.slice(code.length + 2) : text);
}

/** Runs a search, and returns its records as objects in either format. */
export function list<Item>(
  client: ToolCaller,
  name: string,
  input?: object,
  relations?: readonly string[],
): Promise<List<Item>>;
export async function list(
  client: ToolCaller,
  name: string,
  input?: object,
  relations?: readonly string[],
): Promise<unknown> {
  return withItems(await call<Values>(client, name, input), relations);
}

/** Turns the rows of a list into objects, and so the children of these relations too. */
export function withItems(result: Values, relations: readonly string[] = []): Values {
  const { columns: _columns, rows, ...rest } = result;
  if (rows === undefined && rest["items"] === undefined) return result;
  return { ...rest, items: recordsIn(result).map((it) => withChildItems(it, relations)) };
}

function withChildItems(record: Values, relations: readonly string[]): Values {
  if (relations.length === 0) return record;
  return mapFields(record, (value, path) => {
    if (!relations.includes(path) || !isValues(value)) return value;
    const inner = relations.flatMap((it) => (isInside(it, path) ? it.slice(path.length + 1) : []));
    return withItems(value, inner);
  });
}
