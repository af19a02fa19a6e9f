import { errorText } from "./error-text.js";

type Write = (message: string, details?: object) => void;

export interface Logger {
  readonly info: Write;
  readonly warn: Write;
  readonly error: Write;
}

/** Writing a line must not fail, as that failure would be logged in its turn. */
function jsonOf(line: object): string {
  const outer: unknown[] = [];
  return JSON.stringify(line, function (this: unknown, name, value: unknown) {
    // An error's own `toJSON` has run by now, and may have given its request's headers.
    const given: unknown = Reflect.get(Object(this), name);
    if (given instanceof Error) return errorText(given);
    if (typeof value === "bigint") return String(value);
    if (typeof value !== "object" || value === null) return value;
    outer.length = outer.indexOf(this) + 1;
    if (outer.includes(value)) return "[circular]";
    outer.push(value);
    return value;
  });
}

/** Writes JSON lines to standard error: standard output belongs to the protocol. */
export function logger(always: object = {}): Logger {
  const at =
    (level: string): Write =>
    (message, details) => {
      const line = { time: new Date().toISOString(), level, message, ...always, ...details };
      process.stderr.write(`${jsonOf(line)}\n`);
    };
  return { info: at("info"), warn: at("warn"), error: at("error") };
}

export const log = logger();
