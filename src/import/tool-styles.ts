/** How an imported server reads: with typed tools for each entity, with one `query` tool, or with both. */
export const toolStyles = ["typed", "query", "both"] as const;

export type ToolStyle = (typeof toolStyles)[number];
