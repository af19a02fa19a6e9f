import { code } from "../../diagnostics/diagnostic.js";
import type { Problems } from "../../spec/problems.js";
import { exploreForReader, explorerOf } from "./explore.js";
import type { DescribeTool, ExploreTool, Tool } from "./tool.js";
import { type AddedKindDefinition, computedResult, noPaths, noUserCode } from "./traits.js";

const defaultName = "describe_tables";

export const describeKind: AddedKindDefinition<DescribeTool> = {
  forReader(tool, readable) {
    const explore = exploreForReader(tool.explore, readable);
    return explore && explorerOf(explore).isLarge() ? { ...tool, explore } : undefined;
  },
  traits: ({ output = {} }) => ({
    ...noPaths,
    ...noUserCode,
    ...computedResult(() => output),
    writes: false,
  }),
};

/** Adds a `describe` tool after each of the `explorers` whose schema is too large for its definition. */
export function withDescribeTools(
  tools: readonly Tool[],
  explorers: readonly ExploreTool[],
  problems: Problems,
): Tool[] {
  const large = explorers.filter((it) => explorerOf(it).isLarge());
  return tools.flatMap((tool) => {
    const own = large.find((it) => it === tool);
    if (!own) return [tool];
    const name = own === large[0] ? defaultName : `describe_${own.name}_tables`;
    const conflicting = tools.find((it) => it.name === name);
    if (conflicting)
      problems.reportDuplicate(
        conflicting.place.key,
        own.place.key,
        `${code(own.name)} needs a tool called ${code(name)} for its large schema`,
        "rename this one",
      );
    const explore = { ...own, describedBy: name };
    return [explore, describeToolFor(explore, name)];
  });
}

function describeToolFor(explore: ExploreTool, name: string): DescribeTool {
  const { place, roles, isListed } = explore;
  return {
    name,
    place,
    title: undefined,
    description: undefined,
    deprecated: false,
    confirm: false,
    roles,
    isListed,
    examples: [],
    kind: "describe",
    arguments: [{ name: "tables", field: { type: "string", list: true, minItems: 1, place } }],
    claimed: [],
    output: { schema: { type: "text", place } },
    explore,
  };
}
