import { code, suggest } from "../../diagnostics/diagnostic.js";
import { callArguments } from "../../runtime/tools/call-shape.js";
import { Checker } from "../../runtime/values/check.js";
import type { Field, Fields } from "../../runtime/values/field.js";
import { isValues, type Json, type Values } from "../../runtime/values/json.js";
import { splitPath } from "../../runtime/values/paths.js";
import { parseScalar } from "../../runtime/values/scalars.js";
import { mapScalars } from "../../runtime/values/walk.js";
import type { Place } from "../../spec/place.js";
import type { Problems } from "../../spec/problems.js";
import type { ToolSpec } from "../../spec/tool-schema.js";
import { readValue } from "../values.js";
import { traitsOf } from "./kinds.js";
import { type Example, fieldsOf, type Tool } from "./tool.js";

export function resolveExamples(
  tool: Tool,
  { examples = [] }: ToolSpec,
  problems: Problems,
): Example[] {
  const fields = callArguments(fieldsOf(tool.arguments), tool);
  return examples.flatMap(({ input: written, expect, error }, index): Example[] => {
    const place = tool.place.at("examples", index);
    const input = written ? valuesAt(fields, place.at("input")) : {};
    const checker = new Checker("arguments");
    checker.object(fields, input);
    for (const { path, message } of error === "invalid_input" ? [] : checker.problems) {
      problems.report(
        "invalid-example",
        place.at("input", ...splitPath(path)),
        `${code(path)}: ${message}`,
      );
    }
    if (error && !expect) return [{ input, error }];
    if (expect && !error)
      return [{ input, expect: expectation(resultFields(tool), place.at("expect"), problems) }];
    problems.report(
      "invalid-example",
      place,
      "an example has either `expect` or `error`",
      "`expect: {}` asks only that the call succeeds",
    );
    return [];
  });
}

function valuesAt(fields: Fields, place: Place): Values {
  const value = readValue({ type: "object", fields }, place);
  return isValues(value) ? value : {};
}

/** Returns the fields that `expect` may mention. */
export function resultFields(tool: Tool): Fields {
  const { itemFields, listFormat, wrapper } = traitsOf(tool);
  const fields = itemFields();
  if (listFormat !== undefined) return listOf(fields);
  return wrapper === undefined ? fields : { [wrapper]: { type: "object", fields } };
}

function listOf(fields: Fields): Fields {
  return {
    // The columns of a caller's own query are not known.
    items: {
      ...(Object.keys(fields).length > 0 ? { type: "object", fields } : { type: "json" }),
      list: true,
    },
    total: { type: "integer" },
    next_cursor: { type: "string" },
    hint: { type: "string" },
  };
}

/**
 * Normalizes expected values to the format of results, so that `12.5` matches a result of `12.50`.
 */
function expectation(fields: Fields, place: Place, problems: Problems): Values {
  const field: Field = { type: "object", fields };
  reportUnknownKeys(field, place, problems);
  const normalized: Json = mapScalars(
    field,
    valuesAt(fields, place),
    (part, value) => parseScalar(part, value) ?? value,
  );
  return isValues(normalized) ? normalized : {};
}

function reportUnknownKeys(field: Field, place: Place, problems: Problems): void {
  const { node } = place;
  if (node.kind === "list")
    node.items.forEach((_, index) => reportUnknownKeys(field, place.at(index), problems));
  if (node.kind !== "mapping" || !field.fields) return;
  for (const {
    key: { text },
  } of node.entries) {
    const part = Object.hasOwn(field.fields, text) ? field.fields[text] : undefined;
    if (part) reportUnknownKeys(part, place.at(text), problems);
    else
      problems.report(
        "invalid-example",
        place.at(text).key,
        `the result has no ${code(text)}`,
        suggest(text, Object.keys(field.fields)),
      );
  }
}
