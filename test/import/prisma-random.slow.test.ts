import fc from "fast-check";
import { expect, test } from "vitest";
import { importPrisma } from "../../src/import/prisma/prisma.js";
import { sourceOf } from "../fixtures/database/sources.js";
import { importInto } from "../support/import.js";
import { postgresUrl } from "../support/postgres.js";
import { migrationOf } from "../support/prisma.js";

const modelNames = ["User", "users", "order", "OrderItem", "Zone", "a_b", "Data", "T2", "Größe"];
const fieldNames = [
  "name",
  "type",
  "model",
  "userId",
  "user_id",
  "createdAt",
  "URL",
  "token",
  "limit",
  "clear",
  "größe",
];

const scalars = [
  "String",
  "Int",
  "BigInt",
  "Float",
  "Decimal",
  "Boolean",
  "DateTime",
  "Json",
  "Bytes",
  "Mood",
  ...["cuid()", "uuid()", "nanoid(4)", '""', String.raw`"a \"b\" \\ // c"`].map(
    (it) => `String @default(${it})`,
  ),
  "Int @default(-1)",
  "Float @default(0.5)",
  "Boolean @default(true)",
  "Mood @default(glad)",

  "DateTime @default(now())",
  "DateTime @updatedAt",
  'DateTime @default("2020-02-29T12:00:00.5+02:00")',
  'Bytes @default("YQ==")',
  "String @unique",
  "DateTime @unique @updatedAt",
];
const nativeScalars = [
  // On SQLite, Prisma writes SQL for this that does not parse.
  'Json @default("{}")',
  ...["Text", "Char(3)", "VarChar", "Bit(2)", "Uuid", "Xml", "Inet"].map(
    (it) => `String @db.${it}`,
  ),
  ...["Timestamp(0)", "Timestamptz", "Date", "Time", "Timetz(2)"].flatMap((it) =>
    ["", "@default(now())", "@updatedAt"].map((rest) => `DateTime @db.${it} ${rest}`),
  ),
  "Int @db.SmallInt",
  "Decimal @db.Money",
  "Decimal @db.Decimal(5, 0)",
  "Json @db.Json",
  "String[]",
  "Int[] @default([1])",
  "Mood[]",
  "DateTime[]",
  "Json[]",
  "Bytes[]",
  "Decimal[]",
];
const ids = [
  "Int @default(autoincrement())",
  "String @default(cuid())",
  "String",
  "BigInt",
  "DateTime @default(now())",
  "Mood",
];

const modelOf = (types) =>
  fc.record({
    id: fc.constantFrom(...ids),
    isMapped: fc.boolean(),
    fields: fc.uniqueArray(
      fc.tuple(
        fc.constantFrom(...fieldNames),
        fc.constantFrom(...types),
        fc.boolean(),
        fc.boolean(),
      ),
      {
        selector: ([name]) => name,
        maxLength: 6,
      },
    ),
    relations: fc.array(
      fc.tuple(fc.nat(), fc.constantFrom("many", "required", "optional", "one")),
      { maxLength: 2 },
    ),
  });

function schemaOf(provider, names, models) {
  const lines = names.map((name, at) => [
    `id ${models[at].id} @id`,
    ...models[at].fields.map(([field, type, isOptional, isMapped]) => {
      const written = isOptional ? type.replace(/^\w+(?= |$)/, "$&?") : type;
      return `${field} ${written} ${isMapped ? `@map("the ${field}")` : ""}`;
    }),
    ...(models[at].isMapped ? [`@@map("all ${name}")`] : []),
  ]);
  for (const [from, name] of names.entries())
    for (const [index, [pick, kind]] of models[from].relations.entries()) {
      const [to, label] = [pick % names.length, `r${from}${index}`];
      // Prisma cuts the name of a long relation's table.
      const relation = label + "x".repeat(pick % 5 === 0 ? 70 : 0);
      const mark = kind === "optional" ? "?" : "";
      lines[to].push(`${label}Back ${name}${kind === "one" ? "?" : "[]"} @relation("${relation}")`);
      if (kind === "many") lines[from].push(`${label} ${names[to]}[] @relation("${relation}")`);
      else
        lines[from].push(
          `${label}Id ${models[to].id.split(" ")[0]}${mark} ${kind === "one" ? "@unique" : ""}`,
          `${label} ${names[to]}${mark} @relation("${relation}", fields: [${label}Id], references: [id])`,
        );
    }
  const blocks = names.map((name, at) => `model ${name} {\n${lines[at].join("\n")}\n}\n`);
  return `datasource db {\nprovider = "${provider}"\n}\nenum Mood {\nSAD @map("so sad")\nglad\n}\n${blocks.join("")}`;
}

test.for([
  ["sqlite", "sqlite", scalars],
  ["postgres", "postgresql", [...scalars, ...nativeScalars]],
])(
  "on %s, any schema gives a spec that fits the tables which Prisma makes",
  async ([engine, provider, types]) => {
    const names = fc.shuffledSubarray(modelNames, { minLength: 1, maxLength: 4 });
    const models = fc.array(modelOf(types), { minLength: 4, maxLength: 4 });
    const location = engine === "sqlite" ? ":memory:" : await postgresUrl();
    const property = fc.asyncProperty(
      names,
      models,
      fc.constantFrom("typed", "query"),
      async (chosen, parts, tools) => {
        const schema = schemaOf(provider, chosen, parts);
        const source = await sourceOf(engine, await migrationOf(schema, location));
        source.project.write({ "schema.prisma": schema, ".env": "DATABASE_URL=file:my shop.db" });
        await importInto(source.project, importPrisma, "schema.prisma", {
          write: true,
          tools,
          schema: source.schema,
        });
        expect(await source.differences()).toEqual([]);
        await source.project.generate();
      },
    );
    await fc.assert(property, {
      seed: Number(process.env.SEED ?? 1),
      numRuns: Number(process.env.CASES ?? 15),
      endOnFailure: true,
    });
  },
);
