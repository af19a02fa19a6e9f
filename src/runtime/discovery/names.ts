export const discoveryNames = {
  find: "find_tools",
  read: "call_read_tool",
  write: "call_write_tool",
} as const;
