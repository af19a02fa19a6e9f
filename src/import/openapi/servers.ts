import type { DocumentNode } from "./document-node.js";
import type { Operation } from "./operations.js";

/** Returns an operation's server URL from the document. It may be relative or empty. */
export function serverOf({ part, pathItem, root }: Operation): string {
  if (root.at("swagger").exists) {
    const [host, base = ""] = [root.at("host").text, root.at("basePath").text];
    const schemes = root.at("schemes").texts;
    const scheme = schemes.includes("http") && !schemes.includes("https") ? "http" : "https";
    return (host ? `${scheme}://${host}${base.replace(/^\/?/, "/")}` : base).replace(/\/$/, "");
  }
  const servers = [part, pathItem, root].map((it) => it.at("servers").items);
  const urls = servers.find((it) => it.length > 0)?.map(expandUrl) ?? [];
  const [first = ""] = [...urls.filter((it) => addressOf(it)), ...urls];
  const secure = first.replace(/^http:/, "https:");
  return urls.includes(secure) ? secure : first;
}

function expandUrl(server: DocumentNode): string {
  return (server.at("url").text ?? "")
    .trim()
    .replace(/\{([^{}]+)\}/g, (all, name: string) => {
      const { value } = server.at("variables").at(name).at("default");
      return typeof value === "string" || typeof value === "number" ? String(value) : all;
    })
    .replace(/^\/\//, "https://")
    .replace(/(?<=\/\/)[^/]*@|[?#].*/gs, "")
    .replace(/\/$/, "");
}

/** Returns the server's URL, if it is one that can be called. */
export function addressOf(server: string): string | undefined {
  return /^https?:\/\/[^\s{}<>]+$/i.test(server) && URL.canParse(server) ? server : undefined;
}
