import type pg from "pg";
import type { Catalog, SchemaChoice } from "../../../database/catalog/catalog.js";
import { CannotRunError, code, suggest } from "../../../diagnostics/diagnostic.js";
import { messageOf } from "../../../runtime/common/errors.js";
import { setLocally, textSettings } from "../../../runtime/engines/postgres/settings.js";
import { clientConfigs, connectClient } from "../../../runtime/engines/postgres/tls.js";
import { identifier } from "../../../runtime/schema/layout.js";
import { inheritanceOf, type Inheritance } from "./inheritance.js";
import {
  defaultSchema,
  type CatalogContext,
  isInUtc,
  type RelationRow,
  relations,
  schemas,
  type TypeRow,
  types,
} from "./queries.js";
import { describeTable } from "./table.js";

export async function openPostgres(url: string, choice: SchemaChoice): Promise<Catalog> {
  const client = await connect(url);
  const read: CatalogContext["read"] = async <Row extends object>(
    text: string,
    ...values: unknown[]
  ) => {
    try {
      return (await client.query<Row>(text, values)).rows;
    } catch (error) {
      throw new CannotRunError(`the database cannot be read: ${messageOf(error)}`);
    }
  };
  const close = async () => {
    await client.query("rollback").catch(() => undefined);
    await client.end();
  };
  try {
    await read(`begin read only; ${setLocally({ ...textSettings, statement_timeout: "20s" })}`);
    const searchPathSchema = (await read<{ name: string }>(defaultSchema))[0]?.name ?? "public";
    // Prisma's URLs name the schema.
    const inUrl = new URLSearchParams(url.split("?")[1]).get("schema");
    const schema = choice.name ?? inUrl ?? choice.fallback ?? searchPathSchema;
    return {
      ...(await catalogOf(read, schema)),
      isDefaultSchema: schema === searchPathSchema,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

async function connect(url: string): Promise<pg.Client> {
  // An unescaped /, ? or # splits the URL inside its password, and an error would then show part of
  // the password.
  if (/\/\/[^/?#]*[/?#].*@/s.test(url.replace(/[?&]\w+=[^&]*/g, "")))
    throw new CannotRunError(
      "the database's URL is not valid",
      "in a password, write / as %2F, ? as %3F and # as %23",
    );
  try {
    return await connectClient(clientConfigs(url), { connectionTimeoutMillis: 10_000 });
  } catch (error) {
    const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
    throw new CannotRunError(`cannot connect to PostgreSQL: ${messageOf(cause)}`);
  }
}

async function catalogOf(
  read: CatalogContext["read"],
  schema: string,
): Promise<Omit<Catalog, "close">> {
  const known = (await read<{ name: string }>(schemas)).map(({ name }) => name);
  if (!known.includes(schema))
    throw new CannotRunError(`the database has no schema ${code(schema)}`, suggest(schema, known));
  const listed = await read<RelationRow>(relations, schema);
  const byName = new Map(listed.map((it) => [it.name, it]));
  const context: CatalogContext = {
    read,
    schema,
    types: new Map((await read<TypeRow>(types)).map((it) => [it.id, it])),
    isInUtc: (await read<{ isInUtc: boolean }>(isInUtc))[0]?.isInUtc === true,
  };
  const inheritances = new Map<number | null, Inheritance>();
  for (const parent of listed.filter(({ isInherited }) => isInherited))
    inheritances.set(parent.id, await inheritanceOf(context, parent));
  const isOwnTable = ({ partitionOf }: RelationRow) =>
    partitionOf === null || inheritances.get(partitionOf) === "apart";
  return {
    enforcesTypes: true,
    label: `the schema ${code(schema)}`,
    schema,
    names: listed.filter(isOwnTable).map(({ name }) => name),
    fold: (name) => name,
    describe: async (name) => {
      const relation = byName.get(name);
      return relation
        ? describeTable(context, relation, inheritances.get(relation.id))
        : { reason: "does not exist" };
    },
    hasRow: async (table, clauses) =>
      (await read(`select 1 from ${identifier(schema)}.${identifier(table)} ${clauses} limit 1`))
        .length > 0,
  };
}
