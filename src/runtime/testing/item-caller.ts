import { expect } from "vitest";
import { isValues, type Json, type Values } from "../values/json.js";
import type { Caller } from "./caller.js";
import { argumentsNamedIn, pickedFrom } from "./expectations.js";

type Arguments = Record<string, unknown>;

/** Calls a tool that has `many` with one item, as if it took only that. */
export class ItemCaller {
  readonly #caller: Caller;

  constructor(caller: Caller) {
    this.#caller = caller;
  }

  /** Returns the one record of the result. */
  async call(name: string, item: Arguments = {}): Promise<Values> {
    const { items } = await this.#caller.page(name, { items: [item] });
    expect(items).toHaveLength(1);
    return isValues(items[0]) ? items[0] : {};
  }

  async record(name: string, item: Arguments, columns: readonly string[]): Promise<Json> {
    return pickedFrom(await this.call(name, item), columns);
  }

  failure(name: string, item: Arguments = {}): Promise<string> {
    return this.#caller.failure(name, { items: [item] });
  }

  async refused(name: string, item: Arguments): Promise<string[]> {
    return argumentsNamedIn(await this.failure(name, item), "items[0].");
  }

  declined(name: string, item: Arguments): Promise<string> {
    return this.#caller.declined(name, { items: [item] });
  }

  codeOf(name: string, item: Arguments): Promise<string | undefined> {
    return this.#caller.codeOf(name, { items: [item] });
  }
}
