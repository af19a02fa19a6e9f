import { hash, randomBytes } from "node:crypto";
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { idFileOf, type IdLists, parseIdLists, printIdLists } from "../../data/id-lists.js";
import { hasContent, moveIntoPlace, succeeds, writeWithPermissionsOf } from "./disk.js";
import type { Lock } from "./lock.js";
import { encodeText } from "./output.js";

/**
 * Where the ids that a data file has had are kept: beside it, for all that serve it. The project's
 * `.data` has a second one, for when that folder cannot be written, and for the highest id that a
 * reader has seen, which is no reason to put a file among the user's.
 */
export class IdFile {
  readonly #source: string;
  readonly #local: string;
  readonly #parsed = new Map<string, { readonly bytes: Buffer; readonly lists: IdLists }>();
  /** What this server has given out. It stands in for a file that could not be written, or has gone. */
  #inMemory: IdLists = new Map();
  #isUnsaved = false;

  constructor(source: string, root: string) {
    this.#source = source;
    const place = hash("sha256", relative(root, source)).slice(0, 8);
    this.#local = join(root, ".data", "ids", `${basename(source)}-${place}.ids`);
  }

  /** All that is known, from both files. */
  read(): IdLists {
    const stored = [this.#readFile(this.#shared), this.#readFile(this.#local)];
    if (!this.#canShare()) stored.reverse();
    const all = this.#isUnsaved ? [this.#inMemory, ...stored] : [...stored, this.#inMemory];
    const merged = new Map(all[0]);
    for (const [name, other] of all.slice(1).flatMap((lists) => [...lists])) {
      const first = merged.get(name) ?? other;
      const entries = first.current.length + first.former.length > 0 ? first : other;
      const highest = other.highest > first.highest ? other.highest : first.highest;
      merged.set(name, { ...entries, highest });
    }
    return merged;
  }

  /** Whether every server of the data file knows of this id. */
  isShared(name: string, highest: bigint): boolean {
    return (this.#readFile(this.#shared).get(name)?.highest ?? 0n) >= highest;
  }

  /** The path whose lock `save` needs. */
  lockPath(): string {
    return this.#canShare() ? this.#source : this.#localFolder();
  }

  save(lists: IdLists, { folder }: Lock): void {
    this.#write(this.#canShare() ? this.#shared : this.#local, join(folder, "ids"), lists);
    [this.#inMemory, this.#isUnsaved] = [lists, false];
  }

  /** For what could not be saved. */
  remember(lists: IdLists): void {
    [this.#inMemory, this.#isUnsaved] = [lists, true];
  }

  /** Notes the highest ids for this project alone, which needs no lock. */
  saveHighest(lists: IdLists): void {
    this.#inMemory = lists;
    const local = this.#readFile(this.#local);
    const noted = [...lists].map(
      ([name, { highest }]) =>
        [name, { current: [], former: [], ...local.get(name), highest }] as const,
    );
    const draft = join(this.#localFolder(), randomBytes(8).toString("hex"));
    try {
      this.#write(this.#local, draft, new Map(noted));
    } finally {
      rmSync(draft, { force: true });
    }
  }

  /** For a copy of the data file, whose records then have the same ids. */
  copyBeside(copy: string): void {
    const lists = this.read();
    if (lists.size > 0) writeWithPermissionsOf(copy, idFileOf(copy), bytesOf(lists));
  }

  get #shared(): string {
    return idFileOf(realpathSync(this.#source));
  }

  #canShare(): boolean {
    const check = () => accessSync(dirname(this.#shared), constants.W_OK);
    return succeeds(check, "EACCES", "EROFS", "EPERM");
  }

  #localFolder(): string {
    const folder = dirname(this.#local);
    // Live data must not reach a commit, whatever the project's own ignore file says.
    if (mkdirSync(folder, { recursive: true }) === dirname(folder))
      writeFileSync(join(dirname(folder), ".gitignore"), "*\n");
    return folder;
  }

  #write(file: string, draft: string, lists: IdLists): void {
    const bytes = bytesOf(lists);
    writeWithPermissionsOf(this.#source, draft, bytes);
    moveIntoPlace(draft, file);
    this.#parsed.set(file, { bytes, lists });
  }

  #readFile(file: string): IdLists {
    if (!existsSync(file)) return new Map();
    // The data file may have been made private since.
    const [own, allowed] = [statSync(file).mode, statSync(this.#source).mode | 0o700];
    if (own & ~allowed & 0o777) succeeds(() => chmodSync(file, own & allowed), "EPERM", "EROFS");
    const known = this.#parsed.get(file);
    if (known && hasContent(file, known.bytes)) return known.lists;
    const bytes = readFileSync(file);
    const lists = parseIdLists(bytes.toString(), file);
    this.#parsed.set(file, { bytes, lists });
    return lists;
  }
}

function bytesOf(lists: IdLists): Buffer {
  const plain = { bom: null, hasCarriageReturns: false };
  const size = [...lists.values()]
    .flatMap(({ current, former }) => [current, former])
    .reduce((sum, all) => sum + all.reduce((length, it) => length + it.length + 4, 0), 0);
  return encodeText(plain, size, (write) => printIdLists(lists, write));
}
