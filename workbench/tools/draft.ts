import type { JsonSchema } from "../../src/runtime/values/json-schema.js";
import {
  isValues,
  type Json,
  parseExactJson,
  textOf,
  type Values,
} from "../../src/runtime/values/json.js";

/** What the form's controls hold, by the path of each. */
export type Draft = ReadonlyMap<string, string>;

export type Control = "group" | "menu" | "ticks" | "lines" | "json" | "text";

export function controlOf({ type, properties, items, enum: choices }: JsonSchema): Control {
  if (properties) return "group";
  if (choices || type === "boolean") return "menu";
  if (type === "object" || items?.type === "object") return "json";
  if (items) return items.enum ? "ticks" : "lines";
  return "text";
}

export function linesIn(text: string): string[] {
  return text.split("\n").filter((line) => line !== "");
}

/**
 * Returns the arguments. An empty control is omitted, and an invalid value is sent for the server
 * to reject.
 */
export function argumentsOf({ properties = {} }: JsonSchema, draft: Draft, prefix = ""): Values {
  const entries = Object.entries(properties).flatMap(([name, schema]) => {
    if (controlOf(schema) === "group") {
      const parts = argumentsOf(schema, draft, `${prefix}${name}.`);
      return Object.keys(parts).length > 0 ? [[name, parts]] : [];
    }
    const text = draft.get(prefix + name) ?? "";
    return text === "" ? [] : [[name, valueOf(schema, text)]];
  });
  return Object.fromEntries(entries);
}

function valueOf(schema: JsonSchema, text: string): Json {
  const { type, items } = schema;
  if (items && controlOf(schema) !== "json")
    return linesIn(text).map((line) => valueOf(items, line));
  return type === "string" ? text : (parseExactJson(text) ?? text);
}

/**
 * Splits arguments into the controls' values and `rest`, which the controls would alter or lose.
 */
export function split(schema: JsonSchema, input: Values): { draft: Draft; rest: Values } {
  const fits = ([name, value]: [string, Json | undefined]) => {
    const draft = draftOf(schema, { [name]: value });
    // A text box turns a carriage return into a line feed.
    const isTypable = [...draft.values()].every((text) => !text.includes("\r"));
    return (
      isTypable && canonicalJson(argumentsOf(schema, draft)) === canonicalJson({ [name]: value })
    );
  };
  const entries = Object.entries(input);
  return {
    draft: draftOf(schema, Object.fromEntries(entries.filter(fits))),
    rest: Object.fromEntries(entries.filter((it) => !fits(it))),
  };
}

/** Returns JSON that does not depend on the order of the keys. */
function canonicalJson(values: Values): string {
  return JSON.stringify(values, (_, it: Json) =>
    isValues(it)
      ? Object.fromEntries(Object.entries(it).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : it,
  );
}

function draftOf({ properties = {} }: JsonSchema, input: Values, prefix = ""): Draft {
  const entries = Object.entries(properties).flatMap(([name, schema]): [string, string][] => {
    const value = Object.hasOwn(input, name) ? input[name] : undefined;
    if (value === undefined || value === null) return [];
    const control = controlOf(schema);
    if (control === "group")
      return isValues(value) ? [...draftOf(schema, value, `${prefix}${name}.`)] : [];
    const lines = Array.isArray(value) && control !== "json" ? value : [value];
    return [[prefix + name, lines.map(textOf).join("\n")]];
  });
  return new Map(entries);
}
