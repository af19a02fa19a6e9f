import { errorCodes, ToolError } from "../common/errors.js";
import { isObject } from "../values/json.js";

/** A connected client of SDK 1.x or 2.x. */
export interface ToolCaller {
  callTool(params: {
    name: string;
    arguments?: Record<string, unknown>;
  }): Promise<Record<string, unknown>>;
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
export function call<Result>(client: ToolCaller, name: string, input?: object): Promise<Result>;
export async function call(client: ToolCaller, name: string, input: object = {}): Promise<unknown> {
  const { isError, content, structuredContent } = await client.callTool({
    name,
    arguments: { ...input },
  });
  if (!isError) return structuredContent;
  const [block]: unknown[] = Array.isArray(content) ? content : [];
  const text = isObject(block) ? String(block["text"]) : "";
  const code = errorCodes.find((it) => text.startsWith(`${it}: `));
  throw new ToolError(code ?? "internal", code ? text.slice(code.length + 2) : text);
}

/** Runs a search, and returns its records as objects in either format. */
export function list<Item>(client: ToolCaller, name: string, input?: object): Promise<List<Item>>;
export async function list(client: ToolCaller, name: string, input?: object): Promise<unknown> {
  return withItems(await call<Record<string, unknown>>(client, name, input));
}

export function withItems({
  columns,
  rows,
  ...rest
}: Record<string, unknown>): Record<string, unknown> {
  if (!Array.isArray(columns) || !Array.isArray(rows)) return rest;
  const toItem = (row: unknown[]) =>
    Object.fromEntries(row.flatMap((cell, at) => (cell === null ? [] : [[columns[at], cell]])));
  return { items: rows.map(toItem), ...rest };
}
