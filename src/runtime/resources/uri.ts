import { ToolError } from "../common/errors.js";
import { quote } from "../text/wording.js";
import { type Json, textOf } from "../values/json.js";

const variable = /\{(\w+)\}/;

/** A URI with `{name}` for each part that varies. A value that holds a `/` must be encoded. */
export class UriPattern {
  readonly variables: string[];
  /** The URI with its illegal characters percent-encoded. */
  readonly template: string;
  readonly #expression: RegExp;

  constructor(uri: string) {
    const parts = uri.split(variable);
    const value = uri.includes("?") ? "([^/&]*)" : "([^/]*)";
    this.variables = parts.filter((_, index) => index % 2 === 1);
    this.template = parts
      .map((part, index) =>
        index % 2 === 1 ? `{${part}}` : encodeURI(part).replace(/%25(?=[\dA-F]{2})/gi, "%"),
      )
      .join("");
    this.#expression = new RegExp(
      `^${parts.map((part, index) => (index % 2 === 1 ? value : rawOrEncoded(part))).join("")}$`,
      "u",
    );
  }

  matches(uri: string): boolean {
    return this.#expression.test(uri);
  }

  /**
   * Returns the variables' values, decoded exactly once. Raw spaces and non-ASCII letters are
   * accepted.
   */
  match(uri: string): Record<string, string> | undefined {
    const found = this.#expression.exec(uri);
    if (!found) return undefined;
    try {
      return Object.fromEntries(
        this.variables.map((name, index) => [name, decodeURIComponent(found[index + 1] ?? "")]),
      );
    } catch {
      throw new ToolError(
        "invalid_input",
        `${quote(uri)} has a % that starts no valid escape; write a percent sign as %25.`,
      );
    }
  }
}

function rawOrEncoded(literal: string): string {
  return literal.replace(/[^\w]/gu, (character) => {
    const raw = `\\u{${character.codePointAt(0)?.toString(16)}}`;
    const encoded = character === "%" ? character : encodeURI(character);
    return encoded === character ? raw : `(?:${raw}|${encoded}|${encoded.toLowerCase()})`;
  });
}

/** A template tag that encodes its values as URI components. */
export function uri(literals: TemplateStringsArray, ...values: (Json | undefined)[]): string {
  return String.raw(
    { raw: literals },
    ...values.map((value) => encodeURIComponent(textOf(value ?? ""))),
  );
}
