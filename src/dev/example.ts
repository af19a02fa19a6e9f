import { Document, isSeq, visit } from "yaml";
import { isList, type Tool } from "../model/tools/tool.js";
import { withItems } from "../runtime/client/calls.js";
import { errorCodes } from "../runtime/errors.js";
import { type Fields, mapFields } from "../runtime/values/field.js";
import { isJson, isValues, type Json, type Values } from "../runtime/values/json.js";
import type { Called } from "./protocol.js";

const mostItems = 3;
const longestInline = 72;

/** These differ from one run to the next. */
const volatile = ["uuid", "created", "updated"];

/** The YAML that makes a call one of the tool's examples. */
export function exampleOf(
  tool: Tool,
  input: Values,
  { text, result }: Pick<Called, "text" | "result">,
  isFresh: boolean,
): Called["example"] {
  const error = errorCodes.find((code) => text.startsWith(`${code}: `));
  // A contract test says yes to every question, and an outage passes.
  const isRepeatable = !(error === "forbidden" && tool.confirm) && error !== "unavailable";
  if (!result && !(error && isRepeatable)) return undefined;
  const examples = [{ input, ...(result ? { expect: expectation(tool, result) } : { error }) }];
  // A derived tool has no mapping of its own in the spec.
  const isDerived = tool.place.node.kind !== "mapping";
  const document = new Document(
    isDerived && tool.entity
      ? { [tool.name]: { [tool.kind]: tool.entity.name, examples } }
      : { examples },
    { aliasDuplicateObjects: false },
  );
  visit(document, {
    Collection(_, node, path) {
      // Only what is inside an example, so that the lines around it can be pasted into a block.
      const isInside = path.slice(0, -1).some(isSeq);
      node.flow = isInside && JSON.stringify(node).length <= longestInline;
    },
  });
  const where = isDerived
    ? "Add it under `tools:`, where it replaces the derived tool."
    : `Add it to \`${tool.name}\` in the spec.`;
  const caveat = isFresh
    ? ""
    : " Examples run on the data files' records and without a role, so their result may differ from this one.";
  return { yaml: document.toString({ lineWidth: 0 }), advice: where + caveat };
}

function expectation(tool: Tool, result: Values): Values {
  const fields: Fields = tool.entity?.table.fields ?? {};
  const stamped =
    "set" in tool ? tool.set.filter((it) => "auto" in it).map(({ name }) => name) : [];
  const steady = (record: Json | undefined) =>
    isValues(record)
      ? mapFields(record, (value, name) =>
          volatile.includes(fields[name]?.auto ?? "") || stamped.includes(name) ? undefined : value,
        )
      : (record ?? null);
  if (tool.kind === "delete") return { deleted: steady(result["deleted"]) };
  const { items, total } = withItems(result);
  if (isList(tool) && isJson(items) && Array.isArray(items))
    return {
      items: items.slice(0, mostItems).map(steady),
      ...(typeof total === "number" && { total }),
    };
  const record = steady(result);
  return isValues(record) ? record : result;
}
