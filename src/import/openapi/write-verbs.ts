import { asciiSnakeCase } from "../../naming/words.js";

const wordSet = (text: string) => new Set(text.split(" "));

/** Verbs that are hardly ever nouns, so that they count at either end of a name. */
const plainVerbs = wordSet("create delete destroy remove revoke unsubscribe logout");

const leadingVerbs = wordSet(
  "activate add approve assign attach cancel clear deactivate deregister detach disable edit enable insert modify purge put reboot register reject rename reset restart restore save send set start stop submit subscribe terminate unassign update upload",
);

const readingVerbs = wordSet(
  "get list describe search find retrieve read fetch show view index query select lookup check count validate estimate preview simulate status",
);

/**
 * Whether the name of an operation with a safe method says that it writes, as in RPC-style APIs.
 */
export function isNamedAsWrite(id: string | undefined, path: string): boolean {
  // AWS's query APIs take every action by GET, and have far more verbs that write than that read.
  const [, action] = /[#?&]Action=(?:Batch)?([A-Z][a-z]+)/.exec(path) ?? [];
  if (action !== undefined) return !readingVerbs.has(action.toLowerCase());
  const lastStep = /[^/]*$/.exec(path.replace(/[?#].*|\/?\{[^{}]*\}|\/$/g, ""))?.[0] ?? "";
  const words = asciiSnakeCase(id === undefined ? lastStep : withoutMethod(id)).split("_");
  const [first = "", last = first] = [words[0], words.at(-1)];
  if (plainVerbs.has(first)) return true;
  // `update_list` lists updates, and `get_can_delete` only asks.
  if (leadingVerbs.has(first)) return !readingVerbs.has(last);
  return plainVerbs.has(last) && !words.some((it) => readingVerbs.has(it) || it === "can");
}

/**
 * Removes the prefix from an id such as `GET_CreateQueue`, which is the twin of `POST_CreateQueue`.
 */
export function withoutMethod(id: string): string {
  return id.replace(/^GET_(?=[A-Z][a-z])/, "");
}
