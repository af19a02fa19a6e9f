/** A path of the document, in the form that the spec's `http` key takes. */
export interface Route {
  readonly target: string;
  readonly variables: readonly string[];
  /** The query parameters whose values the path itself fixes. */
  readonly fixed: readonly string[];
  /** The query parameters that the path writes as `?name={variable}`, by variable. */
  readonly queryVariables: ReadonlyMap<string, string>;
}

/** Paths must be unique keys, so documents add a query or a fragment to tell operations apart. */
export function routeOf(given: string): Route {
  const [path = "", query = ""] = given
    .replace(/#.*|\{[?&][^{}]*\}/gs, "")
    .replace(/^\/?/, "/")
    .split(/\?(.*)/s);
  const pairs = query.split("&").filter((pair) => pair !== "");
  const fixed = pairs.filter((pair) => !pair.includes("{"));
  const queryVariables = pairs.flatMap((pair): [string, string][] => {
    const [, name, variable] = /^([^=]+)=\{(.+)\}$/.exec(pair) ?? [];
    return name && variable ? [[variable, name]] : [];
  });
  const target = fixed.length > 0 ? `${path}?${fixed.join("&")}` : path;
  return {
    target: target.replace(/\{[^{}]+\}|[\s\\]/g, (it) => (it.length > 1 ? it : encodeURI(it))),
    variables: [...new Set(Array.from(path.matchAll(/(?<=\{)[^{}]+(?=\})/g), ([name]) => name))],
    fixed: fixed.map((pair) => pair.replace(/=.*/s, "")),
    queryVariables: new Map(queryVariables),
  };
}
