import { allEngines } from "../engines/index.js";

// These limits are shared by the model's checks and the importers.

/** The limit for one entity, counting the parts of its objects. */
export const maxFields = 1000;

export const maxNestingDepth = 8;

/** Some hosts drop any tools beyond this number. */
export const maxListedTools = 40;

/** Every engine's prefixes count, so that a spec can move from one engine to another. */
const reservedPrefixes = ["_mcpgen", ...allEngines.flatMap((it) => it.reservedPrefixes)];

/** Matches the names that mcpgen and the engines reserve for their own tables. */
export const reservedTablePattern = new RegExp(`^(?:${reservedPrefixes.join("|")})`, "i");

/** The most relations that one path leads through. */
export const maxRelationDepth = 3;
