import { z } from "zod";
import { byName, names, option, strictObject, text } from "./schema-helpers.js";

const check = z.union(
  [
    text,
    strictObject({
      rule: text.describe("An SQL expression over the record's paths. It must not be false."),
      message: option(text, "What the caller is told when it is false."),
    }),
  ],
  "an expression, or a mapping with `rule` and `message`",
);

const noOverlap = strictObject({
  per: option(
    z.union([z.string(), names], "a field, or a list of fields"),
    "Only records with the same values in these fields are compared.",
  ),
  from: z.string().describe("The field at which a record's span starts."),
  to: z.string().describe("The field just before which it ends. Without a value, it has no end."),
  where: option(byName(z.unknown()), "Only the records that meet these conditions count."),
});

export const ruleOptions = {
  checks: option(z.array(check), "Rules that every record must meet, whatever writes it."),
  noOverlap: option(z.array(noOverlap), "Spans, such as stays in one room, that must not overlap."),
  softDelete: option(
    z.string(),
    "An optional datetime that a delete sets. The record is then absent, until it is restored.",
  ),
};
