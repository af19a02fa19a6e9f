import { Document, isSeq, visit } from "yaml";
import type { Tool } from "../model/tools/tool.js";
import type { Place } from "../spec/place.js";
import type { Example } from "./protocol.js";

const maxInlineLength = 72;

/**
 * Returns an example as YAML that fits how the tool is written in the spec, and says where to paste
 * it.
 */
export function snippetOf(tool: Tool, example: Example): { yaml: string; advice: string } {
  const { name, place, kind, entity } = tool;
  const examples = [example];
  // A derived tool has no mapping of its own in the spec.
  if (place.node.kind !== "mapping" && entity)
    return {
      yaml: block({ [name]: { [kind]: entity.name, examples } }),
      advice: "Add it under the spec's own `tools:`, where it replaces the derived tool.",
    };
  const list = place.at("examples");
  const addition = `Add it to the \`examples\` that \`${name}\` has`;
  if (list !== place)
    return isInBrackets(list)
      ? { yaml: inline(example), advice: `${addition}, inside the brackets and after a comma.` }
      : { yaml: block(examples), advice: `${addition}, as a further item.` };
  return isInBrackets(place)
    ? {
        yaml: `examples: ${inline(examples)}`,
        advice: `Add it to \`${name}\` in the spec, inside the braces and after a comma.`,
      }
    : { yaml: block({ examples }), advice: `Add it to \`${name}\` in the spec.` };
}

function isInBrackets({ source, node }: Place): boolean {
  return /[[{]/.test(source.text.charAt(node.start));
}

function inline(value: object): string {
  const document = new Document(value, { aliasDuplicateObjects: false, flow: true });
  // A multi-line string would otherwise be printed on several lines.
  visit(document, {
    Scalar(_, node) {
      if (String(node.value).includes("\n")) node.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}

function block(value: object): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Collection(_, node, path) {
      // Only collections inside an example use flow style, so that the rest can be pasted into a
      // block.
      const isInside = path.slice(0, -1).some(isSeq);
      node.flow = isInside && JSON.stringify(node).length <= maxInlineLength;
    },
  });
  return document.toString({ lineWidth: 0 });
}
