type Write = (message: string, details?: object) => void;

export interface Logger {
  readonly info: Write;
  readonly warn: Write;
  readonly error: Write;
}

function plain(_: string, value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  return value instanceof Error ? withoutSource(value.stack ?? value.message) : value;
}

/** In a CommonJS package, tsx names a module by a URL that holds all of its source. */
function withoutSource(stack: string): string {
  return stack.replace(/data:text\/javascript,\S*/g, (url) => {
    const file = new URLSearchParams(url.slice(url.lastIndexOf("?"))).get("filePath") ?? "";
    return file.replace(/:\d+:\d+(?=\)?$)/, "");
  });
}

/** Writes JSON lines to standard error: standard output belongs to the protocol. */
export function logger(always: object = {}): Logger {
  const at =
    (level: string): Write =>
    (message, details) => {
      const line = { time: new Date().toISOString(), level, message, ...always, ...details };
      process.stderr.write(`${JSON.stringify(line, plain)}\n`);
    };
  return { info: at("info"), warn: at("warn"), error: at("error") };
}

export const log = logger();
