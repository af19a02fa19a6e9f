import {
  localhostAllowedHostnames,
  validateHostHeader,
  validateOriginHeader,
} from "@modelcontextprotocol/server";
import { Memo } from "../common/memo.js";

export interface GuardOptions {
  /** Host names that the server may be reached by, besides loopback. */
  readonly allowedHosts?: readonly string[] | undefined;
  /** Host names of the web pages that may call it, besides loopback. */
  readonly allowedOrigins?: readonly string[] | undefined;
}

/** `https://app.example.com:8443` and `app.example.com` both give the host name. */
function hostnames(given: readonly string[] = []): string[] {
  const names = given
    .map((name) => (name.includes("://") ? name : `http://${name}`))
    .filter((url) => URL.canParse(url));
  return names.map((url) => new URL(url).hostname);
}

export function isListedOrigin(origin: string, allowed?: readonly string[]): boolean {
  return validateOriginHeader(origin, hostnames(allowed)).ok;
}

/**
 * Returns a function that says why a request is refused. Without these checks, any web page that
 * the user opens could reach a server on their own machine.
 */
export function hostGuard({
  allowedHosts,
  allowedOrigins,
}: GuardOptions): (
  host: string | null | undefined,
  origin: string | null | undefined,
) => string | undefined {
  const [hosts = [], origins = []] = [allowedHosts, allowedOrigins].map((given) => [
    ...localhostAllowedHostnames(),
    ...hostnames(given),
  ]);
  const known = new Memo<{ readonly refusal: string | undefined }>();
  return (host, origin) =>
    known.get(JSON.stringify([host, origin]), () => ({ refusal: refusalOf(host, origin) })).refusal;

  function refusalOf(host: string | null | undefined, origin: string | null | undefined) {
    const byHost = validateHostHeader(host, hosts);
    if (!byHost.ok) return `${byHost.message}. The server's allowed hosts do not include it.`;
    const byOrigin = validateOriginHeader(origin, origins);
    return byOrigin.ok
      ? undefined
      : `${byOrigin.message}. The server's allowed origins do not include it.`;
  }
}
