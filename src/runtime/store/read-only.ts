import { ToolError } from "../common/errors.js";
import { isObject } from "../values/json.js";

/** The methods of repositories, `store.sql` and `store.http` that only read. Any other may write. */
const readMethods = [
  "get",
  "getMany",
  "search",
  "iterate",
  "distinct",
  "aggregate",
  "query",
  "select",
] as const;

export type ReadOnly<Store> = {
  readonly [Name in keyof Store]: Pick<
    Store[Name],
    keyof Store[Name] & (typeof readMethods)[number]
  >;
};

const allowed = new Set<string | symbol>(readMethods);

function refuse(): Promise<never> {
  return Promise.reject(new ToolError("forbidden", "This call may only read."));
}

/** Returns a view of the store that refuses every method but those that are known only to read. */
export function readOnly<Store extends object>(store: Store): Store {
  return new Proxy(store, {
    get(target, name) {
      const member: unknown = Reflect.get(target, name);
      if (isObject(member)) return withReadMethods(member);
      return typeof member === "function" && !(name in Object.prototype) ? refuse : member;
    },
  });
}

function withReadMethods(repository: object): object {
  return new Proxy(repository, {
    get(target, name) {
      const member: unknown = Reflect.get(target, name);
      if (typeof member !== "function") return member;
      // A read of an application's own repository can still call its other methods through `this`.
      if (allowed.has(name)) return member.bind(target);
      return name in Object.prototype ? member : refuse;
    },
  });
}
