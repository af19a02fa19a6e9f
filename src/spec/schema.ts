import { z } from "zod";
import { defaultEngine } from "../engines/index.js";
import { enginesTaking, titlesOf } from "../engines/keys.js";
import { storageTypes } from "../engines/storages.js";
import { accessOption, auditSchema, authSchema, claimSchema } from "./access-schema.js";
import { apiSchema } from "./api-schema.js";
import { fieldSchema } from "./field-schema.js";
import { relationSchema, selectionSchema } from "./relation-schema.js";
import { promptSchema, resourceSchema } from "./resource-schema.js";
import { budgetSchema, lintSchema } from "./review-schema.js";
import { ruleOptions } from "./rule-schema.js";
import { byName, strictObject, names, option, setting, text } from "./schema-helpers.js";
import { entityKinds, format, toolSchema } from "./tool-schema.js";

export const languageVersion = 1;

const entitySchema = strictObject({
  fields: byName(fieldSchema).describe(
    "The fields, in order. `name: string` is short for `name: { type: string }`.",
  ),
  key: option(
    z.union([z.string(), names], "a field, or a list of fields"),
    "The field or fields that identify a record. Default: id, which is added if it is not declared.",
  ),
  tools: option(
    z.union(
      [z.enum(["crud"]), z.array(z.enum(entityKinds))],
      "`crud`, or a list such as [get, search]",
    ),
    "The tools to derive, or crud for get, search, create, update and delete. Default: [get, search].",
  ),
  description: option(text, "What one record is, for the model."),
  plural: option(text, "Used in tool names. Default: the English plural."),
  renamedFrom: option(text, "The entity's previous name, so that a migration keeps its records."),
  table: option(text, "The name in the database. Default: the plural."),
  relations: option(
    byName(relationSchema),
    "The children of a record, by name: `lines: order_line.order_id`.",
  ),
  summary: option(
    selectionSchema,
    "The paths that a search returns by default. Default: all but text, json and bytes.",
  ),
  data: option(
    text,
    "A JSON, JSON Lines, YAML, CSV or TSV file, loaded once when the table is created, or with file storage the store itself. staff.xlsx#Sheet is a sheet of a workbook.",
  ),
  encoding: option(
    text,
    "The character encoding of the `data` file, such as windows-1252. Default: UTF-8.",
  ),
  ...ruleOptions,
  access: accessOption,
  indexes: option(z.array(names.min(1)), "Lists of fields to index."),
  unique: option(z.array(names.min(1)), "Lists of fields whose values no two records share."),
});

export type EntitySpec = z.infer<typeof entitySchema>;

const storageType = z.enum(storageTypes);
const storageList = z.array(storageType).min(1);

const storageSchema = z.union(
  [
    storageType,
    storageList,
    strictObject({
      type: option(
        z.union([storageType, storageList], "a storage type, or a list of them"),
        `The storage, or a list whose first is the default. Default: ${defaultEngine.name}.`,
      ),
      path: option(
        setting,
        `The ${titlesOf(enginesTaking("path"))} file. Default: .data/<name>.db under the project root.`,
      ),
      url: option(
        setting,
        `${titlesOf(enginesTaking("url"))}'s URL. Default: { env: DATABASE_URL }.`,
      ),
      managed: option(
        z.boolean(),
        "false for a database that something else owns: its tables are never made or changed.",
      ),
      schema: option(
        text,
        `The ${titlesOf(enginesTaking("schema"))} schema that holds the tables. Default: the connection's own.`,
      ),
      session: option(
        byName(claimSchema),
        `By name, the ${titlesOf(enginesTaking("session"))} settings that each transaction gets from the caller's claims.`,
      ),
    }),
  ],
  "a storage type, or a mapping with `type`",
);

const declarations = {
  include: option(
    z.union([text, z.array(text)], "a path, or a list of paths"),
    "Files or globs whose entities, tools, resources and prompts are merged in.",
  ),
  entities: option(byName(entitySchema), "The kinds of record, by name."),
  tools: option(byName(toolSchema), "Named tools. One with a derived tool's name replaces it."),
  resources: option(byName(resourceSchema), "Content that is read by URI, by name."),
  prompts: option(byName(promptSchema), "Messages that a person can pick, by name."),
};

const version = z.literal(languageVersion).describe("The version of the spec language.");

export const includedSchema = strictObject({ mcpgen: version.optional(), ...declarations });

export const specSchema = strictObject({
  mcpgen: version,
  name: text.describe("The server's name, and its folder under generated/."),
  version: option(
    z.union([text, z.number()], "a string"),
    "The server's version, sent to clients. Default: 1.0.0.",
  ),
  title: option(text, "A name for people, sent to clients."),
  description: option(text, "What the server is for, sent to clients."),
  instructions: option(text, "Advice for the model. Default: a short text derived from the spec."),
  storage: option(storageSchema, `Where records are kept. Default: ${defaultEngine.name}.`),
  apis: option(byName(apiSchema), "The HTTP APIs that tools call, by name."),
  ...declarations,
  toolsets: option(
    byName(names.min(1)),
    "Lists of tools by name. A server can be started with only some.",
  ),
  handlers: option(
    text,
    "Your TypeScript module with custom tools and hooks. Default: <name>.handlers.ts beside the spec.",
  ),
  discovery: option(
    z.enum(["list", "on_demand"]),
    "on_demand lists three tools through which the others are found and called, and those with `listed`. Default: list.",
  ),
  format: option(format, "How lists are returned. Default: table, which takes the fewest tokens."),
  timeZone: option(
    text,
    "The zone that decides the day and month of an instant, and today's date, such as Europe/Oslo. Default: UTC.",
  ),
  auth: option(authSchema, "How callers over HTTP and WebSocket are authenticated."),
  audit: option(auditSchema, "Logs each write as a JSON line: on standard error, or in a file."),
  budget: option(budgetSchema, "Token limits that `check` enforces."),
  lint: option(lintSchema, "Settings of `lint` and `diff`."),
  limits: option(
    strictObject({
      resultChars: option(
        z.int().min(1000),
        "The maximum number of characters in one result. Default: 40000.",
      ),
      callsPerMinute: option(
        z.int().min(1),
        "The maximum number of calls a minute by one authenticated caller. Default: 6000.",
      ),
      timeoutMs: option(
        z.int().min(100).max(86_400_000),
        "The longest that a call may take. Default: 30000.",
      ),
    }),
    "Limits on what the server does.",
  ),
}).meta({ title: "mcpgen spec", description: "One MCP server." });

export type TopLevel = z.infer<typeof specSchema>;

export type Included = z.infer<typeof includedSchema>;

/** Returns the language as JSON Schema, for editors. */
export function languageSchema(): object {
  return z.toJSONSchema(specSchema, { target: "draft-7" });
}
