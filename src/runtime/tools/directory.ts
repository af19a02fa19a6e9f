import type { Listing, Tool } from "./tool.js";

type Arguments = Record<string, unknown>;

/** The tools that a server has been started with. */
export interface AvailableTools<Store> {
  readonly tools: ReadonlyMap<string, Tool<Store>>;
  readonly toolsets: { readonly [name: string]: readonly Tool<Store>[] };
  readonly isReadOnly: boolean;
}

/** What clients are shown, and which tool a call is for. */
export interface ToolDirectory<Store> {
  readonly listings: Listing[];
  /** Nothing where there is no such tool. */
  readonly resolve: (
    name: string,
    args: Arguments,
  ) => { tool: Tool<Store>; args: Arguments } | undefined;
}

export type Discovery = <Store>(available: AvailableTools<Store>) => ToolDirectory<Store>;

export function listAllTools<Store>({ tools }: AvailableTools<Store>): ToolDirectory<Store> {
  return {
    listings: [...tools.values()].map(({ listing }) => listing),
    resolve(name, args) {
      const tool = tools.get(name);
      return tool && { tool, args };
    },
  };
}
