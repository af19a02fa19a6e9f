import { asciiSnakeCase } from "../../naming/words.js";
import { discoveryNames } from "../../runtime/discovery/names.js";
import { safeMethods } from "../../runtime/upstream/operation.js";
import { NameAllocator } from "../names.js";
import type { DocumentNode } from "./document-node.js";
import type { Omissions } from "./omissions.js";
import { isNamedAsWrite, withoutMethod } from "./write-verbs.js";

export interface Operation {
  /** The name of its tool. */
  readonly name: string;
  /** The HTTP method, in uppercase. */
  readonly method: string;
  readonly path: string;
  readonly id: string | undefined;
  readonly tags: readonly string[];
  readonly writes: boolean;
  /** Whether its method is a safe one but its name says that it writes. */
  readonly writesByName: boolean;
  readonly part: DocumentNode;
  readonly pathItem: DocumentNode;
  readonly root: DocumentNode;
}

const methods = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];
const readMethods = [...safeMethods, "TRACE"];

/** Returns all operations, so that a tool's name does not depend on which others are imported. */
export function operationsOf(root: DocumentNode, omissions: Omissions): Operation[] {
  const names = new NameAllocator("call", { taken: Object.values(discoveryNames) });
  for (const [name] of root.at("webhooks").entries)
    omissions.add("Webhooks are calls from the API, so they have no tools", name);
  const paths = ["paths", "x-ms-paths"].flatMap((key) => root.at(key).resolved.entries);
  return paths.flatMap(([path, item]) => {
    if (path.startsWith("x-")) return [];
    const pathItem = item.resolved;
    const declared = [
      ...pathItem.entries.filter(([key]) => methods.includes(key.toLowerCase())),
      ...pathItem.at("additionalOperations").entries,
    ];
    return declared.map(([key, given]) => {
      const [method, part] = [key.toUpperCase(), given.resolved];
      const id = part.at("operationId").text;
      const writesByName = method === "GET" && isNamedAsWrite(id, path);
      const name = names.claim(wordsFor(id && writesByName ? withoutMethod(id) : id, method, path));
      const [tags, writes] = [part.at("tags").texts, writesByName || !readMethods.includes(method)];
      return { name, method, path, id, tags, writes, writesByName, part, pathItem, root };
    });
  });
}

function wordsFor(id: string | undefined, method: string, path: string): string {
  // FastAPI puts the path and the method after the function's name.
  const tail = `${path.replace(/\W/g, "_")}_${method.toLowerCase()}`;
  const own = id?.endsWith(tail) ? id.slice(0, -tail.length) : id;
  if (own !== undefined && asciiSnakeCase(own) !== "") return own;
  const steps = path.replace(/^(?:\/(?:api|v\d[\d.]*))+(?=\/.)/, "");
  return `${method} ${steps.replace(/\{([^{}]*)\}\/?$/, "by $1").replace(/\{[^{}]*\}/g, "")}`;
}

/** Returns an operation's own parameters, and those of its path that it does not override. */
export function parametersOf({ pathItem, part }: Operation): DocumentNode[] {
  const all = [pathItem, part].flatMap((it) => it.at("parameters").resolved.items);
  const keyed = all.map(({ resolved }): [string, DocumentNode] => {
    const [place, name] = [resolved.at("in").text, resolved.at("name").text];
    return [`${place} ${place === "header" ? name?.toLowerCase() : name}`, resolved];
  });
  return [...new Map(keyed).values()];
}
