import { allEngines } from "../engines/index.js";

// The bounds that both the model's checks and the importers keep to.

/** Of an entity, with the parts of its objects. */
export const maxFields = 1000;

export const maxNestingDepth = 8;

/** Some hosts drop the tools past these. */
export const maxListedTools = 40;

/** Every engine's prefixes count, so that a spec can move from one engine to another. */
const reservedPrefixes = ["_mcpgen", ...allEngines.flatMap((it) => it.reservedPrefixes)];

/** The names that mcpgen and the engines keep for their own tables. */
export const reservedTablePattern = new RegExp(`^(?:${reservedPrefixes.join("|")})`, "i");
