/** The design rules. Their ids are stable, as specs name them in `lint.ignore`. */
export const lintRules = {
  "too-many-tools": {
    severity: "warning",
    finds: "More than 40 tools in the tool list, unless each is in a toolset of at most 40 tools.",
    harm: "The whole list costs tokens in every request, and some hosts keep only 40 tools.",
  },
  "too-many-arguments": {
    severity: "warning",
    finds: "A tool with more than 20 filters or other arguments.",
    harm: "They cost tokens in every request, and a model may pick the wrong one.",
  },
  "long-name": {
    severity: "warning",
    finds: "A listed tool whose name, together with the server's name, has 60 characters or more.",
    harm: "Hosts join the two names, and some drop a tool if the result is too long.",
  },
  "long-argument": {
    severity: "warning",
    finds:
      "A listed tool with an argument name longer than 64 characters, such as a long field's `min_` filter.",
    harm: "Anthropic's API refuses every request that has the tool.",
  },
  "long-instructions": {
    severity: "warning",
    finds: "Instructions of more than 2,048 characters.",
    harm: "Claude Code drops the rest, so a model never reads it.",
  },
  "long-results": {
    severity: "warning",
    finds: "A `limits.resultChars` of more than 100,000.",
    harm: "Claude Code passes on 25,000 tokens of a result, so a model can lose rows and the cursor.",
  },
  "needs-description": {
    severity: "warning",
    finds:
      "A report, a custom, SQL or HTTP tool, or an update of hidden fields, without a description.",
    harm: "A model has only the name to guess from.",
  },
  "similar-tools": {
    severity: "warning",
    finds:
      "Two tools with equivalent descriptions, or with equivalent names and overlapping descriptions.",
    harm: "A model picks between them by chance.",
  },
  "needs-unit": {
    severity: "warning",
    finds:
      "A numeric field named like a price or a measurement, with no unit in its name or beside it.",
    harm: "A model guesses between dollars and cents, or seconds and minutes.",
  },
  "wide-summary": {
    severity: "warning",
    finds: "A list that shows more than 12 values of each record by default.",
    harm: "Every value costs tokens in every row of every page.",
  },
  "long-summary": {
    severity: "warning",
    finds: "A list of more than 5 records that shows a long text, JSON or bytes by default.",
    harm: "One such column can cost more than all the others.",
  },
  "many-resources": {
    severity: "warning",
    finds: "More than 10 fixed resources whose URIs differ only in their last part.",
    harm: "Hosts list each one, so the list grows with the content.",
  },
  "exposed-secret": {
    severity: "error",
    finds:
      "A stored field named like a secret, such as a password, that callers can read or query.",
    harm: "It reaches the model, its provider and the chat's history.",
  },
  "secret-in-output": {
    severity: "warning",
    finds: "A field named like a secret in the `output` of a custom, SQL or HTTP tool.",
    harm: "It reaches the model, its provider and the chat's history.",
  },
  "editable-caller": {
    severity: "error",
    finds: "A tool with which a caller can write a field that `auth.caller` reads.",
    harm: "Callers can give themselves another role, or another person's records.",
  },
  "explore-reaches-more": {
    severity: "warning",
    finds:
      "An `explore` tool that can read fields or rows which all of an entity's typed tools leave out.",
    harm: "A tool's `returns`, `where` and `roles` do not bind a caller's own query.",
  },
  "unindexed-filter": {
    severity: "warning",
    finds: "A filter under `filters`, on a managed database, that no index can speed up.",
    harm: "Each such call reads the whole table.",
  },
  "unreachable-entity": {
    severity: "warning",
    finds: "An entity that no tool, resource, prompt, reference or handler can reach.",
    harm: "It is stored and migrated, but no caller can use it.",
  },
  "unreachable-tool": {
    severity: "warning",
    finds: "A tool that needs an automatically generated key which nothing returns.",
    harm: "A model can only guess the key.",
  },
} as const;

export type LintRule = keyof typeof lintRules;

/** Ordered from most to least severe. */
export const impacts = ["breaking", "behavioural", "wording", "safe"] as const;

export type Impact = (typeof impacts)[number];

/** The kinds of change that `diff` tells apart. */
export const changeRules = {
  "server-removed": { impact: "breaking", finds: "A server is removed or renamed." },
  "discovery-changed": { impact: "breaking", finds: "`discovery` changes what is listed." },
  "toolset-narrowed": { impact: "breaking", finds: "A toolset is removed, or loses a tool." },
  "access-narrowed": {
    impact: "breaking",
    finds: "Callers now need a token or a role, or a role loses something.",
  },
  "access-changed": {
    impact: "breaking",
    finds: "A caller can see or do more, because a restriction is removed or loosened.",
  },
  "data-loss": {
    impact: "breaking",
    finds: "A migration added since the base version drops or narrows stored values.",
  },
  "unit-changed": { impact: "breaking", finds: "A field's `unit` is replaced by another." },
  "tool-removed": { impact: "breaking", finds: "A tool is removed or renamed." },
  "argument-removed": { impact: "breaking", finds: "An argument is removed or renamed." },
  "argument-required": {
    impact: "breaking",
    finds: "An argument becomes required, or a required one is added.",
  },
  "argument-narrowed": {
    impact: "breaking",
    finds: "An argument has another type, a tighter bound, another pattern or fewer choices.",
  },
  "default-changed": { impact: "breaking", finds: "The default value of an argument changes." },
  "output-removed": { impact: "breaking", finds: "A field of a result is removed or renamed." },
  "output-widened": {
    impact: "breaking",
    finds: "A field of a result has another type, or may now be absent.",
  },
  "format-changed": {
    impact: "breaking",
    finds: "A list has another `format`, or a resource another MIME type.",
  },
  "annotation-weakened": {
    impact: "breaking",
    finds: "A tool stops being read-only, non-destructive, idempotent or closed-world.",
  },
  "resource-removed": { impact: "breaking", finds: "A resource is removed or renamed." },
  "uri-changed": { impact: "breaking", finds: "A resource has another URI or template." },
  "prompt-removed": { impact: "breaking", finds: "A prompt is removed or renamed." },
  "behaviour-changed": {
    impact: "behavioural",
    finds:
      "The same call behaves differently: a tighter `where`, `set`, a filter, SQL, a request or a new `confirm`.",
  },
  "access-tightened": {
    impact: "behavioural",
    finds: "A role's rule for an entity changes, and allows nothing new.",
  },
  "columns-moved": {
    impact: "behavioural",
    finds: "The columns of a result are in a different order.",
  },
  reworded: { impact: "wording", finds: "A description, a title or the instructions change." },
  deprecated: { impact: "wording", finds: "A tool's description now says that it is deprecated." },
  added: {
    impact: "safe",
    finds: "A tool, optional argument, result field, toolset, resource or prompt is new.",
  },
  "argument-widened": { impact: "safe", finds: "An argument accepts more, or becomes optional." },
  "output-narrowed": {
    impact: "safe",
    finds: "A field of a result has a narrower type, or is now always there.",
  },
  "annotation-strengthened": {
    impact: "safe",
    finds: "A tool's annotations make a stronger guarantee than before.",
  },
} as const satisfies Record<string, { impact: Impact; finds: string }>;

export type ChangeRule = keyof typeof changeRules;
