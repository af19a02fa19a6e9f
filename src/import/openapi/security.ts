import { asciiSnakeCase } from "../../naming/words.js";
import { isHeaderName } from "../../runtime/upstream/request.js";
import type { DocumentNode } from "./document-node.js";
import type { Request } from "./input.js";
import type { Note } from "./omissions.js";
import { type Operation, parametersOf } from "./operations.js";
import type { Shape } from "./shape.js";

export interface Credential {
  readonly place: "bearer" | "header" | "query";
  /** The name of the header or query parameter. */
  readonly name: string;
  /** The end of its environment variable's name. */
  readonly label: string;
  /** Completes "Set X to …". */
  readonly value: string;
}

/** The alternative ways to authenticate. Each needs all of its credentials, and may have none. */
export type SecurityAlternatives = readonly (readonly Credential[])[];

/** Identifies the header or query parameter that a credential fills. */
export function slotOf({ place, name }: { place: string; name: string }): string {
  return place === "query" ? `query ${name}` : `header ${name.toLowerCase()}`;
}

export const authorizationSlot = "header authorization";

const bearer: Credential = {
  place: "bearer",
  name: "Authorization",
  label: "token",
  value: "an access token",
};

function authorization(value: string): Credential {
  return { place: "header", name: "Authorization", label: "authorization", value };
}

function keyIn(place: string | undefined, name: string): Credential | undefined {
  if (place === "cookie")
    return { place: "header", name: "Cookie", label: "cookie", value: `the cookies, as ${name}=…` };
  if (place === "header" && name.toLowerCase() === "authorization")
    return authorization("the whole Authorization header");
  if (name === "" || !(place === "query" || (place === "header" && isHeaderName(name))))
    return undefined;
  const value = `the value of the ${name} ${place === "query" ? "parameter" : "header"}`;
  return { place, name, label: asciiSnakeCase(name).replace(/^x_/, "") || "key", value };
}

function credentialOf(scheme: DocumentNode): Credential | undefined {
  const type = scheme.at("type").text?.toLowerCase();
  const kind = type === "http" ? scheme.at("scheme").text?.toLowerCase() : type;
  if (kind === "apikey") return keyIn(scheme.at("in").text, scheme.at("name").text ?? "");
  if (kind === "bearer" || kind === "oauth2" || kind === "openidconnect") return bearer;
  if (kind === "basic") return authorization('"Basic " and the base64 of user:password');
  return type === "http" && kind !== "digest" ? keyIn("header", "Authorization") : undefined;
}

/** Some documents declare a credential as a parameter. A model must never be asked for one. */
function isCredential(place: string | undefined, name: string): boolean {
  const words = asciiSnakeCase(name);
  if (place === "query") return /^(?:api_?key|access_token)$/.test(words);
  const header =
    /^(?:authorization|cookie)$|(?:^|_)(?:api_?key|(?:api|auth|access)_token|subscription_key)$/;
  return place === "cookie" || (place === "header" && header.test(words));
}

export function securityOf(operation: Operation, note: Note): SecurityAlternatives {
  const { part, root } = operation;
  const schemes = [
    root.at("components").resolved.at("securitySchemes"),
    root.at("securityDefinitions"),
  ].flatMap((it) => it.resolved.entries);
  const security = [part, root].map((it) => it.at("security")).find((it) => it.exists);
  // If the document has no `security`, any scheme that it declares may be needed.
  const listed = security
    ? security.items.map((alternative) => alternative.entries.map(([name]) => name))
    : [[], ...schemes.map(([name]) => [name])];
  const alternatives = listed.map((names) =>
    names.flatMap((name) => {
      const scheme = schemes.find(([it]) => it === name)?.[1].resolved;
      const credential = scheme && credentialOf(scheme);
      if (!credential)
        note(
          `The security scheme ${name} is ${scheme ? "not supported" : "not defined"}, so nothing is sent for it`,
        );
      return credential ?? [];
    }),
  );
  const taken = new Set(alternatives.flat().map(slotOf));
  const keys = parametersOf(operation).flatMap((it) => {
    const [place, name = ""] = [it.at("in").text, it.at("name").text];
    const key = isCredential(place, name) ? keyIn(place, name) : undefined;
    return key && !taken.has(slotOf(key))
      ? [{ key, isRequired: it.at("required").value === true }]
      : [];
  });
  const needed = keys.filter((it) => it.isRequired).map(({ key }) => key);
  return (alternatives.length > 0 ? alternatives : [[]]).flatMap((alternative) => [
    [...alternative, ...needed],
    [...alternative, ...keys.map(({ key }) => key)],
  ]);
}

/**
 * Drops `token` arguments. Some APIs offer one as a second way to send their credential, and only
 * its description shows that.
 */
export function withoutTokens({ method, parameters, body }: Request, note: Note): Request {
  const isKept = (name: string, { keywords: { description } }: Shape) => {
    const isSecret =
      name === "token" &&
      typeof description === "string" &&
      /^(?:auth(?:entication|orization)?|api|access) token/i.test(description);
    if (isSecret) note("Tokens are not arguments, and are sent from `apis`", name);
    return !isSecret;
  };
  const all = [...(body?.shape.properties ?? [])];
  const kept = all.filter(([name, read]) => isKept(name, read()));
  return {
    method,
    parameters: parameters.filter((it) => it.place === "path" || isKept(it.name, it.shape)),
    body:
      body && kept.length < all.length
        ? { ...body, shape: { ...body.shape, properties: new Map(kept) } }
        : body,
  };
}
