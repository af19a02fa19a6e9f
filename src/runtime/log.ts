/** Writes one JSON line to standard error: standard output belongs to the protocol. */
export function logError(message: string, error: unknown, details: object = {}): void {
  const cause = error instanceof Error ? error.stack : String(error);
  const line = { time: new Date().toISOString(), level: "error", message, ...details, cause };
  process.stderr.write(`${JSON.stringify(line)}\n`);
}
