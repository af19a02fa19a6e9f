import { errorText } from "./error-text.js";

type Write = (message: string, details?: object) => void;

export interface Logger {
  readonly info: Write;
  readonly warn: Write;
  readonly error: Write;
}

/** Serializes a log line without throwing, because a failure here would itself be logged. */
function jsonOf(line: object): string {
  const ancestors: unknown[] = [];
  return JSON.stringify(line, function (this: unknown, name, value: unknown) {
    // An error's own `toJSON` has already run, and its result may include request headers.
    const original: unknown = Reflect.get(Object(this), name);
    if (original instanceof Error) return errorText(original);
    if (typeof value === "bigint") return String(value);
    if (typeof value !== "object" || value === null) return value;
    ancestors.length = ancestors.indexOf(this) + 1;
    if (ancestors.includes(value)) return "[circular]";
    ancestors.push(value);
    return value;
  });
}

/** Writes JSON lines to standard error, because the protocol uses standard output. */
export function logger(context: () => object = () => ({})): Logger {
  const writerFor =
    (level: string): Write =>
    (message, details) => {
      const line = { time: new Date().toISOString(), level, message, ...context(), ...details };
      process.stderr.write(`${jsonOf(line)}\n`);
    };
  return { info: writerFor("info"), warn: writerFor("warn"), error: writerFor("error") };
}

export const log = logger();
