import { expect } from "vitest";
import { isJson, isValues, type Json, textOf, type Values } from "../values/json.js";
import type { AnyClient } from "./clients.js";

type Arguments = Record<string, unknown>;

const mostPages = 10_000;

/** Calls tools, and asserts what must hold for every reply. */
export abstract class Caller {
  /** It must have listed the tools: only then does it check results against the output schemas. */
  protected abstract get client(): AnyClient;

  /** The result of a call that must succeed. */
  async call(name: string, args: Arguments = {}): Promise<Values> {
    const reply = await this.client.callTool({ name, arguments: args });
    const result = reply["structuredContent"];
    if (reply["isError"] || !isJson(result) || !isValues(result)) {
      throw new Error(`${name} failed: ${JSON.stringify(reply["content"])}`);
    }
    expect(reply["content"]).toEqual([{ type: "text", text: JSON.stringify(result) }]);
    return result;
  }

  /** The text of a call that must fail. */
  async failure(name: string, args: Arguments = {}): Promise<string> {
    const { isError, content, structuredContent } = await this.client.callTool({
      name,
      arguments: args,
    });
    expect({ isError, structuredContent }).toEqual({ isError: true, structuredContent: undefined });
    expect(content).toEqual([{ type: "text", text: expect.any(String) }]);
    const [block] = isJson(content) && Array.isArray(content) ? content : [];
    return isValues(block) ? textOf(block["text"] ?? "") : "";
  }

  /** The arguments that are named when a call is refused, as it must be. */
  async refused(name: string, args: Arguments): Promise<string[]> {
    const text = await this.failure(name, args);
    expect(text).toMatch(/^invalid_input: /);
    const lines = text.slice("invalid_input: ".length).matchAll(/^(\w+)[\w.[\]]*: /gm);
    return [...new Set([...lines].map(([, argument = ""]) => argument))];
  }

  /** One page of a search, with its records as `items` whatever the format. */
  async page(name: string, args: Arguments = {}): Promise<Values & { items: Json[] }> {
    const { columns, rows, items, ...rest } = await this.call(name, args);
    if (Array.isArray(items)) return { items, ...rest };
    const paths = Array.isArray(columns) ? columns.map(textOf) : [];
    const toItem = (row: Json): Values => {
      expect(row).toHaveLength(paths.length);
      const cells = paths.map((path, at): [string, Json] => [
        path,
        (Array.isArray(row) ? row[at] : null) ?? null,
      ]);
      return Object.fromEntries(cells.filter(([, cell]) => cell !== null));
    };
    return { items: Array.isArray(rows) ? rows.map(toItem) : [], ...rest };
  }

  /** The records of every page of a search. */
  async all(name: string, args: Arguments = {}): Promise<Json[]> {
    const records: Json[] = [];
    let cursor: Json | undefined;
    for (let pages = 0; pages < mostPages; pages++) {
      const page = await this.page(name, { ...args, cursor });
      if (typeof args["limit"] === "number")
        expect(page.items.length).toBeLessThanOrEqual(args["limit"]);
      records.push(...page.items);
      cursor = page["next_cursor"];
      if (cursor === undefined) return records;
    }
    throw new Error(`${name} has more than ${mostPages} pages`);
  }
}
