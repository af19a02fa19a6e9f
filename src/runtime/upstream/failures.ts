import { type ErrorCode, retryAdvice, ToolError } from "../common/errors.js";
import { shorten } from "../text/wording.js";

const codes: [statuses: number[], ErrorCode][] = [
  [[401, 402, 403, 407, 451], "forbidden"],
  [[404, 410], "not_found"],
  [[409, 412, 423, 428], "conflict"],
  [[408, 425, 429], "unavailable"],
];

/** `Retry-After` is a number of seconds, or a date. */
export function retryAfterMs({ headers }: Response): number | undefined {
  const text = headers.get("retry-after") ?? "";
  const wait = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** `text` is the reply's body, without secrets. */
export function statusError(response: Response, text: string, isWrite: boolean): ToolError {
  const { status, headers } = response;
  const code =
    codes.find(([statuses]) => statuses.includes(status))?.[1] ??
    (status >= 400 && status < 500 ? "invalid_input" : "unavailable");
  // A page of HTML or a server's stack trace costs tokens, and tells a model nothing.
  const isInformative = status < 500 && !/html/.test(headers.get("content-type") ?? "");
  const detail = isInformative ? shorten(text.replace(/\s+/g, " ").trim(), 1000) : "";
  const wait = retryAfterMs(response);
  const advice = [
    status === 401 && "The server's own credentials were refused, so a retry will not help.",
    code === "unavailable" &&
      (status < 500 ? "It did nothing, so a retry is safe." : retryAdvice(isWrite)),
    wait !== undefined && `Wait ${Math.ceil(wait / 1000)} s first.`,
  ];
  const sentences = [`The API answered ${status}${detail === "" ? "." : `: ${detail}`}`, ...advice];
  return new ToolError(code, sentences.filter(Boolean).join("\n"));
}

const neverSent = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

/**
 * Only the system's error code is shown, because the message may contain the URL and thus a key.
 */
export function networkError(error: unknown, isWrite: boolean): ToolError {
  const cause = error instanceof Error ? error.cause : undefined;
  const code = cause instanceof Error && "code" in cause ? String(cause.code) : "no reply";
  const advice = neverSent.includes(code)
    ? "Nothing was sent, so a retry is safe."
    : retryAdvice(isWrite);
  return new ToolError("unavailable", `The API cannot be reached (${code}). ${advice}`);
}
