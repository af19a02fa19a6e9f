import type { Listing, Tool } from "./tool.js";

type Arguments = Record<string, unknown>;

/** The tools that a server offers to a caller. */
export interface AvailableTools<Store> {
  readonly tools: ReadonlyMap<string, Tool<Store>>;
  readonly toolsets: { readonly [name: string]: readonly Tool<Store>[] };
  readonly isReadOnly: boolean;
}

/** Lists tools for clients, and resolves a call to its tool. */
export interface ToolDirectory<Store> {
  readonly listings: Listing[];
  /** Returns undefined if there is no such tool. */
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
