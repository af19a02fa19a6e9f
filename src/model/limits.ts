// The bounds that both the model's checks and the importers keep to.

/** Of an entity, with the parts of its objects. */
export const maxFields = 1000;

export const deepestNesting = 8;

/** Some hosts drop the tools past these. */
export const maxListedTools = 40;

/** SQLite and mcpgen keep these for their own tables. */
export const reservedTable = /^(?:sqlite_|_mcpgen)/i;
