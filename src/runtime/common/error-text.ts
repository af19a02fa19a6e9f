const maxCauses = 20;

/**
 * The properties logged when a cause is a plain object. Others may hold a request and its headers.
 */
const loggedProperties = ["name", "code", "message", "reason", "error", "status", "statusText"];

/** Returns an error's stack, followed by the stacks of its causes and aggregated errors. */
export function errorText(error: Error): string {
  const parts = [stackOf(error)];
  const visited = new Set<unknown>([error]);
  const follow = (outer: Error): void => {
    const aggregated: unknown = outer instanceof AggregateError ? outer.errors : [];
    const inner = [
      ...(Array.isArray(aggregated) ? aggregated : []).map(
        (it: unknown) => ["Includes", it] as const,
      ),
      ["Caused by", outer.cause] as const,
    ];
    for (const [label, cause] of inner) {
      if (cause === undefined || visited.has(cause) || parts.length > maxCauses + 1) continue;
      if (typeof cause === "object") visited.add(cause);
      if (parts.length > maxCauses) return void parts.push("Further causes are left out.");
      parts.push(`${label}: ${withoutSecrets(describeCause(cause))}`);
      if (cause instanceof Error) follow(cause);
    }
  };
  follow(error);
  return parts.join("\n");
}

/** Formats an error's cause, which may be any value, with secrets redacted. */
export function causeText(cause: unknown): string {
  return withoutSecrets(cause instanceof Error ? errorText(cause) : describeCause(cause));
}

function describeCause(cause: unknown): string {
  if (cause instanceof Error)
    return ("code" in cause && isPrimitive(cause.code) ? `[${cause.code}] ` : "") + stackOf(cause);
  if (isPrimitive(cause)) return String(cause);
  if (typeof cause !== "object" || cause === null) return cause === null ? "null" : typeof cause;
  const properties = loggedProperties.flatMap((name) => {
    const value: unknown = Reflect.get(cause, name);
    return isPrimitive(value) && typeof value !== "bigint" ? [[name, value] as const] : [];
  });
  return JSON.stringify(Object.fromEntries(properties));
}

function isPrimitive(value: unknown): value is string | number | boolean | bigint {
  return ["string", "number", "boolean", "bigint"].includes(typeof value);
}

/**
 * Shortens data URLs, because in a CommonJS package tsx puts a module's whole source in its URL.
 */
function stackOf({ stack, message }: Error): string {
  return (stack ?? message).replace(/data:text\/javascript,\S*/g, (url) => {
    const file = new URLSearchParams(url.slice(url.lastIndexOf("?"))).get("filePath") ?? "";
    return file.replace(/:\d+:\d+(?=\)?$)/, "");
  });
}

/**
 * Redacts secrets, because a library's error may quote the request or the settings that it was
 * given.
 */
function withoutSecrets(text: string): string {
  return Object.entries(process.env)
    .filter(([name]) => /key|token|secret|passw|credential/i.test(name))
    .flatMap(([, value = ""]) => (value.length >= 8 ? [value] : []))
    .reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text)
    .replace(/(?<=:\/\/)[^\s/]+(?=@)/g, "[redacted]")
    .replace(/(?<=[?&][\w.-]{1,64}=)[^\s&"']+/g, "[redacted]")
    .replace(/(?<=\b(?:Bearer|Basic) )[\w.~+/=-]{8,}/g, "[redacted]");
}
