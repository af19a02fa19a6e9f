import { countTextTokens } from "../../cost/tokens.js";
import { isObject } from "../../runtime/values/json.js";
import type { Listed } from "../export/tools.js";
import type { Message } from "./endpoint.js";

/** Another tokenizer may need fewer tokens than ours, but not this much fewer. */
const minRatio = 2 / 3;

/**
 * Tells from an endpoint's token counts that it has dropped a part of the conversation. Ollama does
 * that without an error when the conversation exceeds its context.
 */
export class OverflowDetector {
  readonly #toolTokens: number;
  #messageTokens = 0;
  #counted = 0;
  #lastRead = 0;

  /** Chat templates write schemas in different ways, so only their names and descriptions count. */
  constructor(tools: readonly Listed[]) {
    const texts = tools.flatMap(({ name, description = "", inputSchema: { properties } }) => [
      name,
      description,
      ...Object.keys(isObject(properties) ? properties : {}),
    ]);
    this.#toolTokens = countTextTokens(texts.join(" "));
  }

  /** `read` is the endpoint's count for these messages, which extend those of the last call. */
  hasDropped(messages: readonly Message[], read: number): boolean {
    for (const { content } of messages.slice(this.#counted))
      if (typeof content === "string") this.#messageTokens += countTextTokens(content);
    // A template may drop the model's reasoning at a new question, but not between its tool calls.
    const hasShrunk = messages.at(-1)?.role === "tool" && read <= this.#lastRead;
    [this.#counted, this.#lastRead] = [messages.length, read];
    return read > 0 && (hasShrunk || read < (this.#toolTokens + this.#messageTokens) * minRatio);
  }
}
