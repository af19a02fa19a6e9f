import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { Server } from "../model/model.js";
import type { Place } from "../spec/place.js";
import type { Surface } from "../surface/surface.js";

export interface LintContext {
  readonly server: Server;
  readonly surface: Surface;
  /** What the compiler has reported already. */
  readonly diagnostics: readonly Diagnostic[];
}

export interface Finding {
  /** The dotted name by which `lint.ignore` refers to this finding. */
  readonly at: string;
  readonly place: Place;
  /** The problem and why it matters. */
  readonly message: string;
  readonly fix: string;
  readonly related?: Place;
}

export type Rule = (context: LintContext) => Iterable<Finding>;
