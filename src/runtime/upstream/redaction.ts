/** A value from the environment that is sent to an API. */
export interface Secret {
  readonly value: string;
  readonly isCredential: boolean;
}

export type ReplyPart = "body" | "header" | "error";

/** A shorter string could occur in a reply by chance. */
const minSecretLength = 8;

export function isCredentialName(name: string): boolean {
  return /auth|key|token|secret|cookie|pass|session|sig/i.test(name);
}

/** Some APIs take their key in the URL, as a parameter or as a long segment with a digit. */
export function secretsInUrl({ pathname, searchParams }: URL): Secret[] {
  return [
    ...pathname.split("/").filter((it) => it.length >= 20 && /\d/.test(it)),
    ...[...searchParams].flatMap(([name, value]) => (value && isCredentialName(name) ? value : [])),
  ].map((value) => ({ value, isCredential: false }));
}

/**
 * Removes every secret from an error, every long one from a header, which may repeat the request's
 * URL, and only long credentials from a body.
 */
export function redact(text: string, from: ReplyPart, secrets: readonly Secret[]): string {
  const isRemoved = ({ value, isCredential }: Secret) =>
    from === "error" || ((isCredential || from === "header") && value.length >= minSecretLength);
  return secrets
    .filter(isRemoved)
    .flatMap(({ value }) => formsOf(value))
    .reduce((rest, form) => rest.replaceAll(form, "[redacted]"), text);
}

/** An API may echo a secret whole or without its scheme, and escaped or not. */
function formsOf(secret: string): string[] {
  const parts = secret.split(/[ ;]+/).map((part) => part.replace(/^[\w-]+=(?=[^=])/, ""));
  return [secret, ...parts.filter(({ length }) => length >= minSecretLength)].flatMap((text) => {
    const json = JSON.stringify(text).slice(1, -1);
    return [json.replaceAll("/", "\\/"), json, text, encodeURIComponent(text)];
  });
}
