/** A pattern for vitest's `-t` that leaves out the repeats with other clients and transports. */
export const onOneClient = "^(?!.* client over (stdio|http)$)";
