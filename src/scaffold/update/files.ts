import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { CannotRunError } from "../../diagnostics/diagnostic.js";
import type { Finding } from "../../import/update/findings.js";
import { patchYaml } from "../../import/update/patch.js";
import { entriesOf, keysOf, type Tree, treeOf, valueIn } from "../../import/update/tree.js";
import { YamlText } from "../../import/update/yaml-text.js";
import { retryWhileHeldSync } from "../../runtime/common/held-files.js";
import { moveIntoPlace, writeWithPermissionsOf } from "../../runtime/node/files/disk.js";
import type { Spec } from "../../spec/load.js";

export interface FileChange {
  readonly file: string;
  /** Undefined if the file does not exist. */
  readonly before: Buffer | undefined;
  readonly after: Buffer;
}

export const sections = ["entities", "tools"] as const;

interface Part {
  readonly file: string;
  readonly bytes: Buffer;
  readonly yaml: YamlText;
}

/** A spec's own file and those that it includes, edited as one. */
export class SpecFiles {
  /** The spec, with the entities and tools of all files. */
  readonly tree: Tree;
  readonly #parts: readonly Part[];

  constructor(spec: Spec) {
    const places = [spec, ...spec.entities, ...spec.tools].map(({ place }) => place);
    this.#parts = [...new Set(places.map(({ source }) => source.file))].map((file) => {
      const bytes = readFileSync(file);
      const decoder = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { ignoreBOM: true });
      return { file, bytes, yaml: new YamlText(decoder.decode(bytes)) };
    });
    this.tree = { ...treeOf(this.#parts[0]?.yaml.value) };
    for (const section of sections) {
      const all = this.#parts.flatMap(({ yaml }) => entriesOf(valueIn(yaml.value, section)));
      if (all.length > 0) this.tree[section] = Object.fromEntries(all);
    }
  }

  /** Returns the edits that make the files hold `merged`. What is new goes into the spec's own file. */
  changesFor(merged: Tree, ownComments: ReadonlySet<string>) {
    const changes: FileChange[] = [];
    const obstacles: Finding[] = [];
    for (const [index, { file, bytes, yaml }] of this.#parts.entries()) {
      const wanted = { ...(index === 0 ? merged : treeOf(yaml.value)) };
      for (const section of sections) {
        const old = valueIn(yaml.value, section);
        const belongs = (name: string) =>
          valueIn(old, name) !== undefined ||
          (index === 0 && valueIn(this.tree[section], name) === undefined);
        const own = entriesOf(merged[section]).filter(([name]) => belongs(name));
        const isDropped =
          own.length === 0 && (old === undefined || (index === 0 && keysOf(old).length > 0));
        wanted[section] = isDropped ? undefined : Object.fromEntries(own);
      }
      const text = patchYaml(yaml, wanted, ownComments);
      if (typeof text !== "string") obstacles.push(...text);
      else if (text !== yaml.text)
        changes.push({ file, before: bytes, after: encodeLike(bytes, text) });
    }
    return { changes, obstacles };
  }
}

function encodeLike(original: Buffer, text: string): Buffer {
  const encoding = getBOMEncoding(original) ?? "utf-8";
  const bytes = Buffer.from(text, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}

/** Writes all new contents beside their files first, so that a full disk changes none. */
export function writeChanges(changes: readonly FileChange[]): void {
  const steps = changes.map((change) => {
    const target = change.before ? realpathSync(change.file) : change.file;
    return { ...change, target, draft: `${target}.${randomUUID()}.tmp` };
  });
  try {
    for (const { target, draft, before, after } of steps)
      if (before) writeWithPermissionsOf(target, draft, after);
      else writeFileSync(draft, after);
    const saved = steps.find(({ target, before }) =>
      before ? !before.equals(readFileSync(target)) : existsSync(target),
    );
    if (saved)
      throw new CannotRunError(
        `${relative(process.cwd(), saved.file)} was saved while the update ran, so nothing is written`,
        "run it again",
      );
    for (const { draft, target } of steps) retryWhileHeldSync(() => moveIntoPlace(draft, target));
  } finally {
    for (const { draft } of steps) rmSync(draft, { force: true });
  }
}
