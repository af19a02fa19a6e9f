import { readFileSync } from "node:fs";
import type { ConnectionOptions, SslOptions } from "mysql2";
import { StartError } from "../../common/errors.js";
import { joinList } from "../../text/wording.js";

const modes = ["DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"];

/** The settings of TLS, in lower case and without hyphens. Any other that starts alike is refused. */
const tlsSettings = ["sslmode", "sslca", "sslcert", "sslkey", "sslaccept", "ssl"];

/** Returns the ways to connect that a URL allows, in the order in which to try them. */
export function connectionOptions(text: string): ConnectionOptions[] {
  // An unescaped /, ? or # splits the URL inside its password, and an error would then show a part of it.
  const isSplit = /\/\/[^/?#]*[/?#].*@/s.test(text.replace(/[?&][\w-]+=[^&]*/g, ""));
  if (isSplit || !URL.canParse(text) || !/^(?:mysql|mariadb):\/\//i.test(text))
    throw new StartError(
      "its URL is not valid. Write mysql://user:password@host:3306/database, with / as %2F, ? as %3F and # as %23 in the password.",
    );
  const url = new URL(text);
  const settings = new Map(
    [...url.searchParams].map(([name, value]) => [name.toLowerCase().replace(/[-_]/g, ""), value]),
  );
  const socketPath = settings.get("socket") ?? settings.get("socketpath");
  const database = decoded(url.pathname.slice(1));
  const plain: ConnectionOptions = {
    ...(socketPath === undefined
      ? { host: decoded(url.hostname).replace(/^\[|\]$/g, ""), port: Number(url.port || 3306) }
      : { socketPath }),
    user: decoded(url.username),
    password: decoded(url.password),
    allowPublicKeyRetrieval: settings.get("allowpublickeyretrieval") === "true",
    ...(database !== "" && { database }),
  };
  const mode = modeOf(settings);
  if (mode === "DISABLED" || socketPath !== undefined) return [plain];
  const encrypted = { ...plain, ssl: tlsOptions(mode, settings) };
  return mode === "PREFERRED" ? [encrypted, plain] : [encrypted];
}

/** A % that starts no escape stands for itself. */
const decoded = (part: string) => part.replace(/(?:%[\da-f]{2})+/gi, decodeURIComponent);

function modeOf(settings: ReadonlyMap<string, string>): string {
  const unknown = [...settings.keys()].find(
    (it) => /^(?:ssl|tls|usessl|requiressl)/.test(it) && !tlsSettings.includes(it),
  );
  if (unknown !== undefined)
    throw new StartError(
      `its URL has the setting ${unknown}, which is not known. Use ssl-mode, ssl-ca, ssl-cert and ssl-key.`,
    );
  const [given, ssl, accept] = ["sslmode", "ssl", "sslaccept"].map((it) => settings.get(it));
  const mode = given?.toUpperCase();
  if (mode !== undefined && !modes.includes(mode))
    throw new StartError(`ssl-mode in its URL must be ${joinList(modes, "or")}.`);
  if (mode !== undefined) return mode;
  if (accept === "accept_invalid_certs") return "REQUIRED";
  if (ssl === "false") return "DISABLED";
  if ((ssl ?? accept) !== undefined) return "VERIFY_IDENTITY";
  if (settings.has("sslca")) return "VERIFY_CA";
  return settings.has("sslcert") ? "REQUIRED" : "PREFERRED";
}

function tlsOptions(mode: string, settings: ReadonlyMap<string, string>): SslOptions {
  const file = (name: string) => {
    const path = settings.get(name);
    return path === undefined ? undefined : readFileSync(path, "utf8");
  };
  const [given, cert, key] = ["sslca", "sslcert", "sslkey"].map(file);
  // In Prisma's URLs, `sslcert` without a key is the certificate authority.
  const ca = given ?? (key === undefined ? cert : undefined);
  return {
    ...(ca !== undefined && { ca }),
    ...(cert !== undefined && key !== undefined && { cert, key }),
    rejectUnauthorized: mode.startsWith("VERIFY"),
    // Anyone can get some certificate from a public authority, so there the name must match too.
    verifyIdentity: mode === "VERIFY_IDENTITY" || (mode === "VERIFY_CA" && ca === undefined),
  };
}
