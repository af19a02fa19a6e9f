import { expect, vi } from "vitest";
import { call, withItems } from "../client/calls.js";
import { ToolError } from "../common/errors.js";
import type { Listing } from "../tools/tool.js";
import { imageTypeOf } from "../values/image.js";
import { isJson, isValues, type Json, textOf, type Values } from "../values/json.js";
import { statistics } from "../values/metrics.js";
import type { AnyClient, Host, Reference } from "./clients.js";
import { argumentsNamedIn, pickedFrom, without } from "./expectations.js";

type Arguments = Record<string, unknown>;

const maxPages = 10_000;

/** This is long enough for a busy machine. It only ends a failing test, and measures nothing. */
const waitOptions = { timeout: 4000, interval: 5 };

/** Uses a server, and asserts what must hold for every reply. */
export class Caller {
  host: Host;
  /** The pictures and other files that came with the last result, in base64. */
  images: readonly string[] = [];
  readonly #unsubscribers: (() => Promise<unknown>)[] = [];

  readonly #dispatched: readonly Listing[];
  /** The properties that are taken out of each record of a result. */
  protected ignored: readonly string[] = [];

  /**
   * The `dispatched` tools are called through the dispatchers of on-demand discovery, as a model
   * would.
   */
  constructor(host: Host, dispatched: readonly Listing[] = []) {
    this.#dispatched = dispatched;
    this.host = host;
  }

  /** Once the client has listed the tools, it checks results against their output schemas. */
  get client(): AnyClient {
    return this.host.client;
  }

  #request(name: string, args: Arguments): { name: string; arguments: Arguments } {
    const listing = this.#dispatched.find((it) => it.name === name);
    if (!listing) return { name, arguments: args };
    return {
      name: listing.annotations.readOnlyHint ? "call_read_tool" : "call_write_tool",
      arguments: { name, arguments: JSON.stringify(args) },
    };
  }

  /** Makes a call that must succeed, and returns its result. */
  async call(name: string, args: Arguments = {}): Promise<Values> {
    return without(await this.#result(name, args), ...this.ignored);
  }

  /** Returns these properties of a call's record, with its children as `items`. */
  async record(name: string, args: Arguments, columns: readonly string[]): Promise<Json> {
    return pickedFrom(await this.call(name, args), columns);
  }

  /** Returns these properties of the records of every page. */
  async records(name: string, args: Arguments, columns?: readonly string[]): Promise<Json[]> {
    return (await this.all(name, args)).map((it) => pickedFrom(it, columns));
  }

  /** Returns these properties of a resource's record, or of each record of its page. */
  async resource(uri: string, columns: readonly string[]): Promise<Json> {
    const content = await this.readJson(uri);
    const items = columns.includes("items") ? undefined : content["items"];
    return Array.isArray(items)
      ? items.map((it) => pickedFrom(it, columns))
      : pickedFrom(content, columns);
  }

  #pageOf(result: Values): Values & { items: Json[] } {
    const { items, ...rest } = withItems(result);
    if (!Array.isArray(items)) throw new Error(`This is not a list: ${JSON.stringify(result)}`);
    return {
      ...rest,
      items: items.map((it) => (isValues(it) ? without(it, ...this.ignored) : it)),
    };
  }

  async #result(name: string, args: Arguments): Promise<Values> {
    const reply = await this.client.callTool(this.#request(name, args));
    const result = reply["structuredContent"];
    if (reply["isError"] || !isJson(result) || !isValues(result)) {
      throw new Error(`${name} failed: ${JSON.stringify(reply["content"])}`);
    }
    const [text, ...rest] = isJson(reply["content"]) ? [reply["content"]].flat() : [];
    expect(text).toEqual({ type: "text", text: JSON.stringify(result) });
    this.images = rest.map((it) => {
      if (isValues(it) && isValues(it["resource"])) return textOf(it["resource"]["blob"] ?? "");
      const data = isValues(it) ? textOf(it["data"] ?? "") : "";
      expect(it).toEqual({ type: "image", data, mimeType: imageTypeOf(data) });
      return data;
    });
    return result;
  }

  /** Makes a call that must fail, and returns its error text. */
  async failure(name: string, args: Arguments = {}): Promise<string> {
    const { isError, content, structuredContent } = await this.client.callTool(
      this.#request(name, args),
    );
    expect({ isError, structuredContent }).toEqual({ isError: true, structuredContent: undefined });
    expect(content).toEqual([{ type: "text", text: expect.any(String) }]);
    const [block] = isJson(content) && Array.isArray(content) ? content : [];
    return isValues(block) ? textOf(block["text"] ?? "") : "";
  }

  /**
   * Makes a call that must fail with `invalid_input`, and returns the arguments that the error
   * names.
   */
  async refused(name: string, args: Arguments): Promise<string[]> {
    return argumentsNamedIn(await this.failure(name, args));
  }

  /** Makes a call that must ask for confirmation once, declines it, and returns the error text. */
  async declined(name: string, args: Arguments): Promise<string> {
    const questionCount = this.host.questions.length;
    this.host.answer = "decline";
    const text = await this.failure(name, args).finally(() => (this.host.answer = "accept"));
    expect(this.host.questions).toHaveLength(questionCount + 1);
    return text;
  }

  /** Returns the error code of a call, or undefined if it succeeds. */
  codeOf(name: string, args: Arguments): Promise<string | undefined> {
    const request = this.#request(name, args);
    return call(this.client, request.name, request.arguments).then(
      () => undefined,
      (error: unknown) => (error instanceof ToolError ? error.code : Promise.reject(error)),
    );
  }

  /** Returns one page of a search, with its records as `items` in either format. */
  async page(name: string, args: Arguments = {}): Promise<Values & { items: Json[] }> {
    return this.#pageOf(await this.#result(name, args));
  }

  /** Returns the sum, average, minimum and maximum of a field, which must come as one row. */
  async metrics(name: string, path: string, args: Arguments = {}): Promise<(Json | undefined)[]> {
    const metrics = statistics.map((kind) => `${kind}_${path}`);
    const rows = await this.all(name, { ...args, metrics });
    const [row] = rows;
    const values = metrics.map((metric) => (isValues(row) ? row[metric] : undefined));
    expect(rows).toEqual([Object.fromEntries(metrics.map((metric, at) => [metric, values[at]]))]);
    return values;
  }

  async read(uri: string): Promise<Record<string, unknown>> {
    const { contents } = await this.client.readResource({ uri });
    expect(contents).toMatchObject([{ uri }]);
    return contents[0] ?? {};
  }

  /** Returns a record, or a page with its records as `items`. */
  async readJson(uri: string): Promise<Values> {
    const { text, mimeType } = await this.read(uri);
    expect(mimeType).toBe("application/json");
    const value: unknown = JSON.parse(String(text));
    if (!isJson(value) || !isValues(value)) throw new Error(`${uri} holds no JSON object`);
    if (!("columns" in value && "total" in value && "rows" in value))
      return without(value, ...this.ignored);
    return without(this.#pageOf(value), ...this.ignored.filter((it) => it === "hint"));
  }

  async prompt(name: string, args: Record<string, string>): Promise<unknown[]> {
    return (await this.client.getPrompt({ name, arguments: args })).messages;
  }

  /**
   * `values` holds the prefix of the variable to complete, and the values of the other variables.
   */
  completeUri(uri: string, name: string, values: Record<string, string> = {}): Promise<string[]> {
    return this.#complete({ type: "ref/resource", uri }, name, values);
  }

  completePrompt(
    prompt: string,
    name: string,
    values: Record<string, string> = {},
  ): Promise<string[]> {
    return this.#complete({ type: "ref/prompt", name: prompt }, name, values);
  }

  async #complete(
    ref: Reference,
    name: string,
    { [name]: value = "", ...others }: Record<string, string>,
  ): Promise<string[]> {
    return (
      await this.client.complete({ ref, argument: { name, value }, context: { arguments: others } })
    ).completion.values;
  }

  async subscribe(uri: string): Promise<void> {
    this.#unsubscribers.push(await this.host.subscribe(uri));
  }

  /** Waits for this many update notifications, and returns their URIs. */
  async updates(count: number): Promise<string[]> {
    await vi.waitFor(
      () => expect(this.host.updates.length).toBeGreaterThanOrEqual(count),
      waitOptions,
    );
    return [...this.host.updates];
  }

  /** Ends the subscriptions, and clears the updates received. */
  async reset(): Promise<void> {
    for (const unsubscribe of this.#unsubscribers.splice(0)) await unsubscribe();
    this.host.updates.length = 0;
  }

  /** Returns the records of every page of a search. */
  async all(name: string, args: Arguments = {}): Promise<Json[]> {
    const records: Json[] = [];
    let cursor: Json | undefined;
    for (let pages = 0; pages < maxPages; pages++) {
      const page = await this.page(name, { ...args, cursor });
      if (typeof args["limit"] === "number")
        expect(page.items.length).toBeLessThanOrEqual(args["limit"]);
      records.push(...page.items);
      cursor = page["next_cursor"];
      if (cursor === undefined) return records;
    }
    throw new Error(`${name} has more than ${maxPages} pages`);
  }
}

/** Reports for each tool whether the caller gets as far as argument validation. */
export async function permissions(
  caller: Caller,
  tools: readonly string[],
): Promise<Record<string, string | undefined>> {
  const row: Record<string, string | undefined> = {};
  for (const tool of tools) {
    const code = await caller.codeOf(tool, { no_such_argument_: 1 });
    row[tool] = code === "invalid_input" ? "allowed" : code;
  }
  return row;
}
