import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";
import pg from "pg";
import { StartError } from "../../common/errors.js";

const modes = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];

/** The values that the `pg` driver also accepts. */
const synonyms = new Map([
  ["true", "verify-full"],
  ["1", "verify-full"],
  ["false", "disable"],
  ["0", "disable"],
  ["no-verify", "require"],
]);

const isTlsParameter = (pair: string) =>
  /^(?:ssl(?:mode|rootcert|cert|key|password|crl)?|uselibpqcompat)=/.test(pair);

/** Returns the connection configs that a URL allows, in the order in which psql would try them. */
export function clientConfigs(url: string): pg.ClientConfig[] {
  const [address = "", query = ""] = url.split(/\?(.*)/s);
  const pairs = query.split("&");
  const others = pairs.filter((pair) => pair !== "" && !isTlsParameter(pair)).join("&");
  const connectionString = others === "" ? address : `${address}?${others}`;
  const given = new URLSearchParams(pairs.filter(isTlsParameter).join("&").replaceAll("+", "%2B"));
  const mode = modeOf(given);
  const plain = { connectionString, ssl: false };
  if (mode === "disable" || new pg.Client({ connectionString, ssl: true }).host.startsWith("/"))
    return [plain];
  const encrypted = { connectionString, ssl: tlsOptions(mode, given) };
  if (mode === "allow") return [plain, encrypted];
  return mode === "prefer" ? [encrypted, plain] : [encrypted];
}

/** Tries each candidate in turn, but gives up if the server did not answer at all. */
export async function connectWithFallback<Candidate, Result>(
  [candidate, ...others]: readonly Candidate[],
  connect: (candidate: Candidate) => Promise<Result>,
): Promise<Result> {
  if (candidate === undefined) throw new Error("There is no way to connect");
  try {
    return await connect(candidate);
  } catch (error) {
    if (others.length === 0 || isUnanswered(error)) throw error;
    // An error such as a wrong password is more useful than the next candidate's refusal.
    const isInformative = error instanceof pg.DatabaseError && error.code !== "28000";
    return connectWithFallback(others, connect).catch((later: unknown) =>
      Promise.reject(isInformative ? error : later),
    );
  }
}

/** Opens a connection outside any pool. */
export function connectClient(
  configs: readonly pg.ClientConfig[],
  overrides: pg.ClientConfig,
): Promise<pg.Client> {
  return connectWithFallback(configs, async (config) => {
    // Without a listener, a connection that breaks would end the process.
    const client = new pg.Client({ ...config, ...overrides }).on("error", () => undefined);
    await client.connect().catch(async (error: unknown) => {
      await client.end();
      throw error;
    });
    return client;
  });
}

function isUnanswered(error: unknown): boolean {
  if (error instanceof AggregateError) return true;
  if (!(error instanceof Error)) return false;
  return "syscall" in error
    ? error.syscall === "connect" || error.syscall === "getaddrinfo"
    : /timeout/.test(error.message);
}

function settingOf(given: URLSearchParams, name: string): string | undefined {
  return given.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined;
}

function modeOf(given: URLSearchParams): string {
  const isSystem = settingOf(given, "sslrootcert") === "system";
  // A user who names a certificate authority wants the certificate checked, and no silent fallback
  // to plain text.
  const fallback = isSystem || given.has("sslrootcert") ? "verify-full" : "prefer";
  const written = given.get("sslmode") || given.get("ssl") || process.env["PGSSLMODE"] || fallback;
  const mode = synonyms.get(written) ?? written;
  if (!modes.includes(mode))
    throw new StartError(`sslmode is "${written}", and must be one of ${modes.join(", ")}.`);
  if (isSystem && mode !== "verify-full")
    throw new StartError(`sslrootcert=system needs sslmode=verify-full, not ${mode}.`);
  return mode;
}

function tlsOptions(mode: string, given: URLSearchParams): ConnectionOptions {
  const folder =
    process.platform === "win32"
      ? join(process.env["APPDATA"] ?? "", "postgresql")
      : join(homedir(), ".postgresql");
  const file = (name: string, fallback: string) => {
    const named = settingOf(given, name);
    if (named === "system") return undefined;
    const path = named ?? join(folder, fallback);
    if (named !== undefined && !existsSync(path))
      throw new StartError(`${name} is ${path}, which does not exist.`);
    return existsSync(path) ? readFileSync(path, "utf8") : undefined;
  };
  const isUnchecked = [given.get("sslmode"), given.get("ssl")].includes("no-verify");
  const ca = isUnchecked ? undefined : file("sslrootcert", "root.crt");
  const cert = file("sslcert", "postgresql.crt");
  return {
    ca,
    crl: ca && file("sslcrl", "root.crl"),
    cert,
    key: cert && file("sslkey", "postgresql.key"),
    passphrase: given.get("sslpassword") ?? undefined,
    rejectUnauthorized: ca !== undefined || mode.startsWith("verify"),
    // Anyone can get a certificate from a public authority, so the host name is always checked for
    // those.
    ...(ca !== undefined && mode !== "verify-full" && { checkServerIdentity: () => undefined }),
  };
}
