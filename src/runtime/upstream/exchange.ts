import { retryAdvice, ToolError } from "../common/errors.js";
import type { Endpoint } from "./api.js";
import { readBytes } from "./read-bytes.js";
import { headersFor, type OutgoingRequest } from "./request.js";

const maxRedirects = 5;
const maxReplyBytes = 16 * 2 ** 20;

export interface ExchangeResult {
  readonly response: Response;
  readonly bytes: Buffer;
  /** The URL that answered, after any redirects. */
  readonly url: URL;
  /** Whether a 302 turned the request into a GET. Unlike a 303, it does not say that the request was carried out. */
  readonly wasDiverted: boolean;
}

/**
 * Sends one request and reads the whole reply. A redirect is followed only within the API's own
 * origin.
 */
export async function exchange(
  endpoint: Endpoint,
  request: OutgoingRequest,
  { url: startUrl, token }: { readonly url: URL; readonly token: string | undefined },
  isWrite: boolean,
  signal: AbortSignal,
): Promise<ExchangeResult> {
  let url = startUrl;
  let { method, body } = request;
  const headers = new Headers({
    accept: "application/json, */*;q=0.5",
    ...headersFor(endpoint, request),
    ...(token !== undefined && { authorization: `Bearer ${token}` }),
  });
  const refuse = (reason: string) =>
    new ToolError(
      "unavailable",
      `The API ${reason}. ${isWrite ? retryAdvice(true) : "The same call will fail again."}`,
    );
  // Once this is set, a failure no longer means that the write did not happen.
  let mayHaveWritten = false;
  let wasDiverted = false;
  for (let hops = 0; hops <= maxRedirects; hops++) {
    const response = await endpoint
      .fetch(url, {
        method,
        headers,
        body: body?.content ?? null,
        redirect: "manual",
        signal,
      })
      .catch((error: unknown) => {
        throw mayHaveWritten ? refuse("redirected to a page that did not answer") : error;
      });
    const location = response.headers.get("location");
    if (location === null || ![301, 302, 303, 307, 308].includes(response.status)) {
      const bytes = await readBytes(response, maxReplyBytes);
      if (mayHaveWritten && !response.ok)
        throw refuse(`redirected to a page that answered ${response.status}`);
      if (bytes) return { response, bytes, url, wasDiverted };
      throw refuse(`sent more than the limit of ${maxReplyBytes / 2 ** 20} MB; ask for less`);
    }
    await response.body?.cancel();
    const target = URL.canParse(location, url.href) ? new URL(location, url) : undefined;
    if (target?.origin !== endpoint.base.origin)
      throw refuse("redirected to another origin, which is not followed");
    url = target;
    for (const [name, value] of Object.entries(endpoint.query)) url.searchParams.set(name, value);
    // After a 301 the write has not happened yet, so turning it into a GET would lose it.
    if ((response.status === 302 || response.status === 303) && method !== "HEAD") {
      wasDiverted ||= response.status === 302 && method !== "GET";
      [method, body, mayHaveWritten] = ["GET", undefined, isWrite];
      headers.delete("content-type");
    }
  }
  throw refuse(`redirected more than ${maxRedirects} times`);
}
