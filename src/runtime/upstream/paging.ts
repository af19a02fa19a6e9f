import { createHash, createHmac, randomBytes } from "node:crypto";
import { ToolError } from "../common/errors.js";
import { textOf, type Values } from "../values/json.js";
import type { Endpoint } from "./api.js";
import type { Operation, Paging } from "./operation.js";
import { type OutgoingRequest, urlOf } from "./request.js";

const processKey = randomBytes(32);
const digestLength = 4;

/** The usual names of the query parameters that only choose a page. */
const pagingName =
  /^\$?(?:page.*|.*(?:cursor|page_?token|skiptoken)|per_?page|offset|limit|skip|start|after|before|marker|continuation.*)$/i;

function digestOf(value: unknown): string {
  return createHash("sha256")
    .update(JSON.stringify(value))
    .digest("base64url")
    .slice(0, digestLength);
}

function nameIn(pair: string): string {
  return [...new URLSearchParams(pair).keys()].join();
}

function pairsIn({ search }: URL): string[] {
  return search.slice(1).split("&").filter(Boolean);
}

/**
 * Turns the links to further pages into cursors, and back. A cursor has no origin and no credential. It
 * is signed, because a caller could otherwise send the API's credentials to any path.
 */
export class Pages {
  /** The URL to request. */
  readonly url: URL;
  readonly #endpoint: Endpoint;
  /** The URL that the arguments alone give. */
  readonly #first: URL;
  readonly #isPaged: boolean;
  /** The query parameters that the path fixes. */
  readonly #fixed: URLSearchParams;
  /** The query parameters that the API's settings or the caller's claims fill. */
  readonly #withheld: readonly string[];
  readonly #hasClaims: boolean;
  /** What a cursor is valid for. It is empty if the tool has no cursor. */
  readonly #scope: string = "";
  /** The name and value of each query argument that the caller gave. */
  readonly #queryArguments: readonly unknown[] = [];
  /** The digests of the first call, if this call follows a cursor. */
  #firstDigests: string | undefined;
  #skip = 0;

  constructor(endpoint: Endpoint, operation: Operation, input: Values, request: OutgoingRequest) {
    const parameters = Object.entries(operation.parameters ?? {});
    const claimed = parameters.filter(([, it]) => it.isClaimed);
    this.#endpoint = endpoint;
    this.url = this.#first = urlOf(endpoint, request);
    this.#isPaged = operation.cursor !== undefined;
    this.#hasClaims = claimed.length > 0;
    this.#fixed = new URLSearchParams(operation.path.split(/\?(.*)/)[1]);
    this.#withheld = [
      ...endpoint.reserved,
      ...claimed.flatMap(([name, it]) => (it.in === "query" ? (it.as ?? name) : [])),
    ];
    if (operation.cursor === undefined) return;
    this.#scope = JSON.stringify([
      [operation.api, request.method, request.path],
      claimed.map(([name]) => input[name]),
      request.body?.content.toString(),
    ]);
    this.#queryArguments = parameters.flatMap(([name, it]) =>
      it.in === "query" && !it.isClaimed && input[name] !== undefined ? [[name, input[name]]] : [],
    );
    // Some hosts send "" for an argument that the model left out.
    const cursor = textOf(input[operation.cursor] ?? "");
    if (cursor !== "") this.url = this.#follow(cursor, operation.cursor);
  }

  /** Returns what a reply says about further pages. */
  after(next: URL | undefined): Paging {
    const paging = this.#isPaged && {
      skip: this.#skip,
      resumeAt: (skip: number) => this.#cursorOf(skip, this.#linkTo(this.url)),
    };
    if (!next) return { ...paging };
    if (!this.#isAtApi(next))
      return { ...paging, hint: "There is more, but at another origin, which is not followed." };
    const link = this.#linkTo(next);
    if (link === this.#linkTo(this.url)) return { ...paging };
    return paging
      ? { ...paging, next: this.#cursorOf(0, link) }
      : { hint: `This is not all: the API has a next page at ${link.replace(/^~/, "")}` };
  }

  /** Returns a short digest of the scope, and one of each query argument. */
  #digests(): string[] {
    return [this.#scope, ...this.#queryArguments].map(digestOf);
  }

  /** An API behind a load balancer often writes its own address with http://. */
  #isAtApi({ origin, host }: URL): boolean {
    const { base } = this.#endpoint;
    return origin === base.origin || (origin.startsWith("http:") && host === base.host);
  }

  /** The link starts with `?` if it has the request's path, and with `~` if it is under the base URL. */
  #linkTo(url: URL): string {
    const { base, redact } = this.#endpoint;
    const root = base.pathname.replace(/\/$/, "");
    const { pathname } = url;
    const path = pathname.startsWith(`${root}/`) ? `~${pathname.slice(root.length)}` : pathname;
    const kept = pairsIn(url).filter(
      (pair) =>
        !this.#withheld.includes(nameIn(pair)) && !redact(pair, "body").includes("[redacted]"),
    );
    return `${pathname === this.#first.pathname ? "" : path}?${kept.join("&")}`;
  }

  #cursorOf(skip: number, link: string): string {
    const rest = `${this.#firstDigests ?? this.#digests().join("")}.${skip}.${link}`;
    return `${this.#signatureOf(rest)}.${rest}`;
  }

  /** The key comes from the API's credentials, so that a cursor also works on other replicas. */
  #signatureOf(text: string): string {
    return createHmac("sha256", this.#endpoint.signingKey() ?? processKey)
      .update(this.#scope + text)
      .digest("base64url")
      .slice(0, 16);
  }

  /** Without credentials, replicas share no key. So a link that only turns the page needs no signature. */
  #isHarmless(link: string): boolean {
    if (this.#endpoint.signingKey() || this.#hasClaims || !link.startsWith("?")) return false;
    const [linked, own] = [link, this.#first.search].map((search) =>
      JSON.stringify(
        [...new URLSearchParams(search)]
          .filter(([name]) => !this.#withheld.includes(name))
          .filter(([name]) => this.#fixed.has(name) || !pagingName.test(name))
          .sort(([a], [b]) => a.localeCompare(b)),
      ),
    );
    return linked === own;
  }

  #follow(cursor: string, argument: string): URL {
    const [, signature, rest = "", digests = "", skip, link = ""] =
      /^([\w-]+)\.(([\w-]*)\.(\d{1,9})\.([~/?].*))$/.exec(cursor) ?? [];
    const isTrusted = signature === this.#signatureOf(rest) || this.#isHarmless(link);
    if (!isTrusted || !this.#digests().every((it) => digests.includes(it)))
      throw new ToolError(
        "invalid_input",
        `${argument}: it is not from a call with these arguments, or it has expired. Repeat that call's arguments, or start again without ${argument}.`,
      );
    [this.#firstDigests, this.#skip] = [digests, Number(skip)];
    const [path = "", search = ""] = link.split(/\?(.*)/);
    const url = new URL(this.#first);
    if (path !== "")
      url.pathname = path.replace(/^~/, () => this.#endpoint.base.pathname.replace(/\/$/, ""));
    const linked = search.split("&").filter((it) => it && !this.#withheld.includes(nameIn(it)));
    const names = new Set(linked.map(nameIn));
    const own = pairsIn(this.#first).filter((pair) => {
      const name = nameIn(pair);
      return this.#withheld.includes(name) || (this.#fixed.has(name) && !names.has(name));
    });
    url.search = [...linked, ...own].join("&");
    return url;
  }
}
