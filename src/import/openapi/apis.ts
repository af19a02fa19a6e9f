import { Names } from "../names.js";
import { authorizationSlot, type Credential, slotOf, type Ways } from "./security.js";
import { addressOf } from "./servers.js";

/** Where an operation's requests go, and what they must carry. */
export interface Access {
  readonly server: string;
  readonly ways: Ways;
}

export interface Api {
  readonly name: string;
  readonly users: ReadonlySet<Access>;
  /** The parts of a request that its credentials fill, which no argument may. */
  readonly slots: ReadonlySet<string>;
  readonly section: object;
  readonly steps: readonly string[];
}

/** One for each server, and a second where operations differ in their Authorization header. */
export function apisOf(serverName: string, all: readonly Access[]): Api[] {
  const groups = [...groupBy(all, (it) => it.server).values()].flatMap((users) => {
    const [usual] = users.flatMap((it) => authorizationOf(it) ?? []).sort(bearerFirst);
    return [...groupBy(users, (it) => (authorizationOf(it) ?? usual)?.place)];
  });
  const [names, variables] = [new Names("api"), new Names("api", { longest: 100 })];
  const claimed = new Map<string, string>();
  const variable = (key: string, wanted: string) => {
    const name = claimed.get(key) ?? variables.claim(wanted).toUpperCase();
    claimed.set(key, name);
    return name;
  };
  return groups
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([kind, users]) => {
      const name = names.claim(serverName);
      const server = users[0]?.server ?? "";
      const url = { env: variable(`url ${server}`, `${name} url`), default: addressOf(server) };
      const credentials = credentialsOf(users, kind).map((it) => ({
        ...it,
        env: variable(
          `${it.place} ${slotOf(it)}`,
          `${serverName} ${it.label.replace(`${serverName}_`, "")}`,
        ),
      }));
      const at = (place: Credential["place"]) => {
        const settings = credentials
          .filter((it) => it.place === place)
          .map(
            ({ name: key, env, optional }) =>
              [key, { env, optional: optional || undefined }] as const,
          );
        return settings.length > 0 ? Object.fromEntries(settings) : undefined;
      };
      const said = server === "" ? "" : `, which the document gives as ${server}`;
      return {
        name,
        users: new Set(users),
        slots: new Set(credentials.map(slotOf)),
        section: {
          url,
          bearer: at("bearer")?.["Authorization"],
          headers: at("header"),
          query: at("query"),
        },
        steps: [
          ...(url.default ? [] : [`Set ${url.env} to the API's full URL${said}.`]),
          ...credentials.map(
            ({ env, value, optional }) =>
              `Set ${env} to ${value}${optional ? ", if your calls need it" : ""}.`,
          ),
        ],
      };
    });
}

function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    groups.set(keyOf(item), group);
    group.push(item);
  }
  return groups;
}

function bearerFirst(a: Credential, b: Credential): number {
  return Number(b.place === "bearer") - Number(a.place === "bearer");
}

function authorizationOf({ ways }: Access): Credential | undefined {
  return ways
    .flat()
    .filter((it) => slotOf(it) === authorizationSlot)
    .sort(bearerFirst)[0];
}

/** A credential is optional unless no call can do without it. */
function credentialsOf(users: readonly Access[], kind: Credential["place"] | undefined) {
  const fits = (it: Credential) => slotOf(it) !== authorizationSlot || it.place === kind;
  const ways = users
    .flatMap((it) => it.ways)
    .filter(
      (way) => way.every(fits) || way.some((it) => fits(it) && slotOf(it) === authorizationSlot),
    )
    .map((way) => way.filter(fits));
  return [...groupBy(ways.flat(), slotOf)].flatMap(([slot, [credential]]) => {
    const optional = !ways.every((way) => way.some((it) => slotOf(it) === slot));
    return credential ? [{ ...credential, optional }] : [];
  });
}
