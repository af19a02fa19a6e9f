import type { Code } from "../diagnostics/codes.js";
import { code, type Diagnostic, hasErrors, suggest } from "../diagnostics/diagnostic.js";
import { splitPath } from "../runtime/values/paths.js";
import { withWhitespaceHint } from "./pasted-text.js";
import type { Place } from "./place.js";

/** More findings than this would only bury the first ones, and each hint costs a search. */
const maxReported = 200;

/** Collects what is wrong with one spec, so that a run can show all of it. */
export class Problems {
  readonly diagnostics: Diagnostic[] = [];
  readonly #broken = new Set<string>();
  #failed = false;

  get failed(): boolean {
    return this.#failed;
  }

  /** Whether some declaration was reported and left out. */
  get hasBrokenNames(): boolean {
    return this.#broken.size > 0;
  }

  add(diagnostic: Diagnostic): undefined {
    const isFirstError = !this.#failed && hasErrors([diagnostic]);
    if (isFirstError || this.diagnostics.length < maxReported)
      this.diagnostics.push(withWhitespaceHint(diagnostic));
    this.#failed ||= isFirstError;
  }

  report(kind: Code, place: Place, message: string, hint?: string): undefined {
    return this.add({ code: kind, location: place.location, message, hint });
  }

  /** Reports an error without a code frame, which would print the secret. */
  reportSecret({ source: { file } }: Place, message: string, hint?: string): undefined {
    return this.add({ code: "invalid-value", location: { file }, message, hint });
  }

  reportDuplicate(place: Place, other: Place, message: string, hint?: string): undefined {
    const [location, related] = [place.location, other.location];
    const isElsewhere =
      related.file !== location.file || related.excerpt?.start !== location.excerpt?.start;
    return this.add({
      code: "duplicate-name",
      location,
      message,
      hint,
      ...(isElsewhere && { related }),
    });
  }

  /** Notes a declaration that was reported and left out, so that its uses are not reported too. */
  markBroken(name: string): undefined {
    this.#broken.add(name);
  }

  isBroken(name: string): boolean {
    return this.#broken.has(name);
  }

  /** Finds a declaration by name, and reports an unknown name if there is none. */
  find<T extends { readonly name: string }>(
    place: Place,
    noun: string,
    name: string,
    all: readonly T[],
  ): T | undefined {
    return (
      all.find((it) => it.name === name) ??
      this.reportUnknown(
        place,
        noun,
        name,
        all.map((it) => it.name),
      )
    );
  }

  reportUnknown(place: Place, noun: string, name: string, known: readonly string[]): undefined {
    if (splitPath(name).some((part) => this.#broken.has(part))) return undefined;
    const hint = this.diagnostics.length < maxReported ? suggest(name, known) : undefined;
    return this.report("unknown-name", place, `unknown ${noun} ${code(name)}`, hint);
  }
}
