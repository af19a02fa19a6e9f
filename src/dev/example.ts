import { isDerived } from "../model/paths.js";
import { resultFields } from "../model/tools/examples.js";
import { actionsOf, isList, traitsOf } from "../model/tools/kinds.js";
import type { Tool } from "../model/tools/tool.js";
import { claimsUsedBy } from "../model/tools/usage.js";
import { withItems } from "../runtime/client/calls.js";
import { errorCodes } from "../runtime/common/errors.js";
import { type Fields, idKinds, mapFields } from "../runtime/values/field.js";
import { isJson, isValues, type Json, type Values } from "../runtime/values/json.js";
import { parsePath } from "../runtime/values/path-parser.js";
import type { CallResult, Reply, ServerView } from "./protocol.js";
import { snippetOf } from "./snippet.js";

const maxItems = 3;

/** These automatic values differ between runs. */
const volatile = [...idKinds, "created", "updated"];

/** The state of the server when the call was made. */
type CallConditions = Pick<ServerView, "role" | "claims" | "isFromFiles"> & {
  readonly isWritten: boolean;
};

/**
 * Returns the YAML that turns a call into an example of the tool. A rehearsal then checks that it
 * passes.
 */
export function exampleOf(
  tool: Tool,
  input: Values,
  { text, result }: Reply,
  conditions: CallConditions,
): CallResult["example"] {
  const error = errorCodes.find((code) => text.startsWith(`${code}: `));
  if (error === "unavailable") return { reason: "A contract test would not run into this outage." };
  if (error === "forbidden" && tool.confirm)
    return { reason: "A contract test says yes to every question, and has no role." };
  const { entity } = tool;
  if (result && entity && !entity.data && !creates(tool) && !conditions.isFromFiles)
    return {
      reason: `Examples run on the data files' records, not on the database, and \`${entity.name}\` has no \`data\` file.`,
    };
  const difference = differenceOf(tool, conditions);
  const outcome = result
    ? { expect: expectation(tool, result, difference === undefined) }
    : error && { error };
  if (!outcome) return undefined;
  const example = { input, ...outcome };
  return { ...snippetOf(tool, example), candidate: { tool: tool.name, example, difference } };
}

function creates(tool: Tool): boolean {
  return tool.entity !== undefined && actionsOf(tool).includes("create");
}

function differenceOf(tool: Tool, { role, claims, isFromFiles, isWritten }: CallConditions) {
  if (!isFromFiles) return "ran on a copy of the database";
  if (role !== undefined) return "ran with a role";
  if (claims.length > 0 || claimsUsedBy(tool).length > 0) return "had other claims than a test has";
  return isWritten ? "came after other writes, which Reset undoes" : undefined;
}

/**
 * Returns the part of a result that a contract test would also get. `isFresh` means that the test
 * also gets the same new ids and totals.
 */
function expectation(tool: Tool, result: Values, isFresh: boolean): Values {
  const fields: Fields = tool.entity?.table.fields ?? {};
  const { set, showsRecords, wrapper } = traitsOf(tool);
  const supplied = set.filter((it) => !("value" in it));
  const varying = creates(tool) && !isFresh ? [...volatile, "increment"] : volatile;
  const varies = (path: string) => {
    const table = showsRecords ? tool.entity?.table : undefined;
    const steps = table ? parsePath(table, path).steps : [];
    return (
      // Children and computed values may come from the time, or from values that do.
      (table !== undefined && isDerived(table, path)) ||
      supplied.some(({ name }) => steps[0]?.field === fields[name]) ||
      varying.includes(steps.at(-1)?.field.auto ?? "")
    );
  };
  const stablePart = (record: Json | undefined, known: Fields = {}) =>
    isValues(record)
      ? mapFields(record, (value, path) =>
          Object.hasOwn(known, path) && !varies(path) ? value : undefined,
        )
      : {};
  const known = resultFields(tool);
  if (wrapper !== undefined)
    return { [wrapper]: stablePart(result[wrapper], known[wrapper]?.fields) };
  const { items, total } = withItems(result);
  if (!isList(tool) || !isJson(items) || !Array.isArray(items)) return stablePart(result, known);
  const columns = known["items"]?.fields;
  return {
    items: items.slice(0, maxItems).map((it) => (columns ? stablePart(it, columns) : it)),
    ...(isFresh && typeof total === "number" && { total }),
  };
}
