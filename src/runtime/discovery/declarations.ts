import { joinList } from "../text/wording.js";
import type { Declaration } from "../tools/tool.js";
import { objectSchema } from "../values/json-schema.js";
import { discoveryNames } from "./names.js";

/** This many topics are enough to describe a server of any size. */
const maxTopics = 20;

export function finderDeclaration(topics: readonly string[]): Declaration {
  const listed = topics.length > maxTopics ? [...topics.slice(0, maxTopics), "more"] : topics;
  return {
    name: discoveryNames.find,
    description: `Finds this server's tools for a task, with their arguments. Call it first.${topics.length > 0 ? ` They cover ${joinList(listed, "and")}.` : ""}`,
    annotations: {
      readOnlyHint: true,
      destructiveHint: false,
      idempotentHint: true,
      openWorldHint: false,
    },
    input: {
      query: {
        type: "string",
        maxLength: 1000,
        description: "The action and the kind of thing, or a tool's name",
      },
    },
    output: {
      schema: objectSchema(
        {
          tools: { type: "array", items: { type: "object" } },
          others: { type: "array", items: { type: "string" } },
          hint: { type: "string" },
        },
        ["tools"],
      ),
    },
  };
}

export function dispatcherDeclaration(writes: boolean): Declaration {
  return {
    name: writes ? discoveryNames.write : discoveryNames.read,
    description: `Runs a tool from ${discoveryNames.find} that ${writes ? "changes something" : "only reads"}.`,
    annotations: {
      readOnlyHint: !writes,
      destructiveHint: writes,
      idempotentHint: !writes,
      openWorldHint: true,
    },
    input: {
      name: { type: "string" },
      arguments: {
        type: "json",
        optional: true,
        description: "A JSON object that fits its inputSchema",
      },
    },
    output: { schema: objectSchema({}, []) },
  };
}
