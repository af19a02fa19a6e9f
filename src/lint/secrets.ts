import { code } from "../diagnostics/diagnostic.js";
import { looksSecret } from "../naming/secrets.js";
import { declaredOutput, revealedFields, visibleFields } from "./fields.js";
import type { Finding, LintContext } from "./rule.js";

const harm = "so it reaches the model and the chat's history";

export function* exposedSecret({ server }: LintContext): Generator<Finding> {
  const revealed = revealedFields(server);
  for (const { name: entity, table } of server.entities) {
    for (const { at, name, field } of visibleFields(entity, table.fields)) {
      const by = revealed.get(field);
      if (by === undefined || field.ref || !looksSecret(name, field)) continue;
      yield {
        at,
        place: field.place.key,
        message: `${code(at)} looks like a secret, and ${code(by)} reveals it, ${harm}`,
        fix: table.key.includes(name)
          ? "give the entity another `key`, and this field `hidden: true`"
          : "give it `hidden: true`",
      };
    }
  }
}

export function* secretInOutput({ server }: LintContext): Generator<Finding> {
  for (const tool of server.tools) {
    for (const { at, name, field } of visibleFields(tool.name, declaredOutput(tool))) {
      if (!looksSecret(name, field)) continue;
      yield {
        at,
        place: field.place.key,
        message: `${code(name)} looks like a secret, and ${code(tool.name)} returns it, ${harm}`,
        fix: "take it out of `output`",
      };
    }
  }
}
