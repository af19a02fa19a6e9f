import { ToolError } from "../common/errors.js";
import { nearest } from "../text/nearest.js";
import { quote } from "../text/wording.js";
import { listAllTools, type ToolDirectory, type AvailableTools } from "../tools/directory.js";
import { defineTool, type Listing, listingOf, type Tool } from "../tools/tool.js";
import { Checker } from "../values/check.js";
import { isValues, type Values } from "../values/json.js";
import { dispatcherDeclaration, finderDeclaration } from "./declarations.js";
import { discoveryNames } from "./names.js";
import { Ranking } from "./ranking.js";

const maxShown = 3;
const maxNamed = 7;

/** Lists the tools that ask for it, and three through which all are found and called. */
export function onDemand<Store>(available: AvailableTools<Store>): ToolDirectory<Store> {
  const finder = finderOf(available);
  const direct = listAllTools(available);
  const dispatchers = (available.isReadOnly ? [false] : [false, true]).map(dispatcherDeclaration);
  const listed = [...available.tools.values()].filter(({ isListed }) => isListed);
  return {
    listings: [
      ...listed.map(({ listing }) => listing),
      finder.listing,
      ...dispatchers.map(listingOf),
    ],
    resolve(name, args) {
      if (name === finder.listing.name) return { tool: finder, args };
      const dispatcher = dispatchers.find((it) => it.name === name);
      if (!dispatcher) return direct.resolve(name, args);
      const checker = new Checker("arguments");
      const { name: toolName, arguments: inner = {} } = checker.object(dispatcher.input, args);
      if (!isValues(inner))
        checker.report("arguments", `got ${quote(inner)}; expected a JSON object`);
      checker.throwIfInvalid(`Put the tool's own arguments inside \`arguments\`.`);
      return {
        tool: toolFor(available, name, typeof toolName === "string" ? toolName : ""),
        args: isValues(inner) ? inner : {},
      };
    },
  };
}

function dispatcherOf({ annotations }: Listing): string {
  return annotations.readOnlyHint ? discoveryNames.read : discoveryNames.write;
}

/** A host may run the read dispatcher without asking, so it must never reach a tool that writes. */
function toolFor<Store>(
  { tools }: AvailableTools<Store>,
  dispatcher: string,
  name: string,
): Tool<Store> {
  const tool = tools.get(name);
  if (tool && dispatcherOf(tool.listing) === dispatcher) return tool;
  if (tool)
    throw new ToolError(
      "invalid_input",
      `name: ${name} is called through ${dispatcherOf(tool.listing)}.`,
    );
  const [guess] = nearest(name, tools.keys());
  const advice =
    guess === undefined ? `Look for one with ${discoveryNames.find}.` : `Did you mean ${guess}?`;
  throw new ToolError("invalid_input", `name: there is no tool ${quote(name)}. ${advice}`);
}

function finderOf<Store>({ tools, toolsets }: AvailableTools<Store>): Tool<Store> {
  const sets = Object.entries(toolsets).map(([name, members]) => ({
    name,
    members: new Set(members.map(({ listing }) => listing.name)),
  }));
  const declaration = finderDeclaration(
    sets.filter(({ members }) => [...members].some((it) => tools.has(it))).map(({ name }) => name),
  );
  const listings = [...tools.values()].map(({ listing }) => listing);
  let ranking: Ranking | undefined;
  return defineTool<Store, Values, Listing[]>({
    ...declaration,
    output: {
      ...declaration.output,
      present: (found, maxChars) => searchResult(found, listings, maxChars),
    },
    run({ query }) {
      ranking ??= new Ranking(listings, (tool) =>
        sets.flatMap(({ name, members }) => (members.has(tool) ? [name] : [])),
      );
      const found = ranking.search(typeof query === "string" ? query : "");
      return found[0]?.name === query ? found.slice(0, 1) : found;
    },
  });
}

/** Returns the best matches in full, as far as they fit, and the next ones by name. */
function searchResult(
  found: readonly Listing[],
  all: readonly Listing[],
  maxChars: number,
): Values {
  const names = (listings: readonly Listing[]) => listings.map(({ name }) => name);
  if (found.length === 0)
    return {
      tools: [],
      others: names(all.slice(0, 20)),
      hint: `Nothing matches. These are some of the ${all.length} tools; try other words.`,
    };
  for (let count = maxShown; ; count--) {
    const others = names(found.slice(count, count + maxNamed));
    const result = {
      tools: found.slice(0, count).map((it) => ({
        name: it.name,
        description: it.description,
        inputSchema: it.inputSchema,
        call: dispatcherOf(it),
      })),
      ...(others.length > 0 && { others }),
    };
    if (count === 1 || JSON.stringify(result).length <= maxChars) return result;
  }
}
