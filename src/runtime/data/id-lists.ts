import { basename, dirname, join } from "node:path";
import { StartError } from "../common/errors.js";
import type { Parsed } from "../values/data-node.js";
import { isValues, type Json, type Values } from "../values/json.js";

const format = 1;

/** A record's fingerprint, then each value that was generated for it, as in `8f0Qa… #=2`. */
export type Assignment = string;

export function assignmentOf(fingerprint: string, values: ReadonlyMap<string, string>): Assignment {
  return [fingerprint, ...Array.from(values, (pair) => pair.join("="))].join(" ");
}

export function fingerprintIn(assignment: Assignment): string {
  return assignment.slice(0, assignment.indexOf(" "));
}

export function valuesIn(assignment: Assignment): Map<string, string> {
  const pairs = assignment
    .split(" ")
    .slice(1)
    .map((it) => it.split("="));
  return new Map(pairs.map(([name = "", value = ""]) => [name, value]));
}

/** The values that have been assigned in one list of records. */
export interface IdList {
  /** Ids up to this one are never assigned to another record. */
  readonly highest: bigint;
  /** The assignments of the records that lack automatic values. */
  readonly current: readonly Assignment[];
  /**
   * The assignments of records that were removed or now have their values, latest first. They are
   * kept because an edit may be undone.
   */
  readonly former: readonly Assignment[];
}

/** The content of an id file, by the name of each list. A file that is one list has the name "". */
export type IdLists = ReadonlyMap<string, IdList>;

export const emptyList: IdList = { highest: 0n, current: [], former: [] };

export function idFileOf(dataFile: string): string {
  return join(dirname(dataFile), `${basename(dataFile)}.ids`);
}

/**
 * Returns a list's stored ids and the name that they are stored under, which differs if the list
 * was renamed.
 */
export function listIn(
  lists: IdLists,
  { listName = "", listNames = [listName] }: Parsed,
): { readonly list: IdList; readonly knownAs: string } {
  const [orphan] = [...lists]
    .filter(([name]) => !listNames.includes(name))
    .sort(([, a], [, b]) => Number(b.highest - a.highest));
  const knownAs = lists.has(listName) ? listName : (orphan?.[0] ?? listName);
  return { list: lists.get(knownAs) ?? emptyList, knownAs };
}

/** Prints one assignment per line, so that diffs in version control stay small. */
export function printIdLists(lists: IdLists, write: (text: string) => void): void {
  write(`{"format":${format},"lists":{`);
  for (const [at, [name, { highest, current, former }]] of [...lists].entries()) {
    write(`${at > 0 ? "," : ""}\n${JSON.stringify(name)}:{"highest":"${highest}"`);
    for (const [label, all] of Object.entries({ current, former })) {
      write(`,\n"${label}":[`);
      all.forEach((it, index) => write(`${index > 0 ? "," : ""}\n${JSON.stringify(it)}`));
      write("]");
    }
    write("}");
  }
  write("}}\n");
}

export function parseIdLists(text: string, file: string): IdLists {
  const damaged = new StartError(
    `${file} is damaged. Restore it, or remove it to renumber the records that have no id.`,
  );
  let stored: Json;
  try {
    stored = JSON.parse(text);
  } catch {
    throw damaged;
  }
  if (!isValues(stored)) throw damaged;
  if (Number(stored["format"]) > format)
    throw new StartError(`${file} was written by a newer version of mcpgen. Upgrade this server.`);
  if (stored["format"] !== format || !isValues(stored["lists"])) throw damaged;
  return new Map(
    Object.entries(stored["lists"]).map(([name, list]) => {
      const { highest, current, former }: Values = isValues(list) ? list : {};
      const isNumber = typeof highest === "string" && /^\d+$/.test(highest);
      if (!isNumber || !areAssignments(current) || !areAssignments(former)) throw damaged;
      return [name, { highest: BigInt(highest), current, former }];
    }),
  );
}

function areAssignments(all: unknown): all is Assignment[] {
  return Array.isArray(all) && all.every((it) => typeof it === "string" && it.includes(" "));
}
