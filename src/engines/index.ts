import type { EmbeddedEngine, Engine } from "../database/engine.js";
import { mysql } from "./mysql/index.js";
import { postgres } from "./postgres/index.js";
import { sqlite } from "./sqlite/index.js";

/** The registry. The spec's schema and messages list the engines in this order. */
const registry = { sqlite, postgres, mysql };

export type EngineName = keyof typeof registry;

export const engines: { readonly [Name in EngineName]: Engine<Name> } = registry;

export const allEngines: readonly Engine<EngineName>[] = Object.values(engines);

/** The storage of a spec that names none. `surface.json` records its statements as plain `sql`. */
export const defaultEngine: Engine<EngineName> = sqlite;

/** The engine that `memory` and `file` storage, the workbench and `cost` run on. */
export const embeddedEngine: EmbeddedEngine<EngineName> = sqlite;
