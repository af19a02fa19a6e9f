import { z } from "zod";
import { strictObject, option, text } from "./schema-helpers.js";

const tokens = z.int().min(1);

export const budgetSchema = strictObject({
  toolList: option(
    tokens,
    "The maximum number of tokens for the tools' names, descriptions and input schemas.",
  ),
  result: option(tokens, "The maximum number of tokens for a default page of any tool that reads."),
});

export const lintSchema = strictObject({
  ignore: option(
    z.array(
      strictObject({
        rule: text.describe("The id of a lint rule or a breaking-change rule."),
        at: option(
          text,
          "The dotted name that the finding gives, or its start. Default: everywhere.",
        ),
        reason: z
          .string()
          .regex(/\S/, "an ignore needs a reason")
          .describe("Why, for the reviewer."),
      }),
    ),
    "The findings that are accepted.",
  ),
});
