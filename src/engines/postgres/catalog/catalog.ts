import type pg from "pg";
import type { Catalog, SchemaChoice } from "../../../database/catalog/catalog.js";
import { CannotRunError, code, suggest } from "../../../diagnostics/diagnostic.js";
import { messageOf } from "../../../runtime/common/errors.js";
import { setLocally, textSettings } from "../../../runtime/engines/postgres/settings.js";
import { clientConfigs, connectClient } from "../../../runtime/engines/postgres/tls.js";
import { identifier } from "../../../runtime/schema/layout.js";
import { familyOf, type Family } from "./family.js";
import {
  defaultSchema,
  type Reading,
  type RelationRow,
  relations,
  schemas,
  type TypeRow,
  types,
} from "./queries.js";
import { describeTable } from "./table.js";

export async function openPostgres(url: string, wanted: SchemaChoice): Promise<Catalog> {
  const client = await connected(url);
  const read: Reading["read"] = async <Row extends object>(text: string, ...values: unknown[]) => {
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
    const usual = (await read<{ name: string }>(defaultSchema))[0]?.name ?? "public";
    // Prisma's URLs name the schema.
    const inUrl = new URLSearchParams(url.split("?")[1]).get("schema");
    const schema = wanted.name ?? inUrl ?? wanted.otherwise ?? usual;
    return { ...(await catalogOf(read, schema)), isDefaultSchema: schema === usual, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function connected(url: string): Promise<pg.Client> {
  // Such a URL is split inside its password, and an error would then show a part of it.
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

async function catalogOf(read: Reading["read"], schema: string): Promise<Omit<Catalog, "close">> {
  const known = (await read<{ name: string }>(schemas)).map(({ name }) => name);
  if (!known.includes(schema))
    throw new CannotRunError(`the database has no schema ${code(schema)}`, suggest(schema, known));
  const listed = await read<RelationRow>(relations, schema);
  const byName = new Map(listed.map((it) => [it.name, it]));
  const reading: Reading = {
    read,
    schema,
    types: new Map((await read<TypeRow>(types)).map((it) => [it.id, it])),
  };
  const families = new Map<number | null, Family>();
  for (const parent of listed.filter(({ isInherited }) => isInherited))
    families.set(parent.id, await familyOf(reading, parent));
  const isOwnTable = ({ partitionOf }: RelationRow) =>
    partitionOf === null || families.get(partitionOf) === "apart";
  return {
    enforcesTypes: true,
    label: `the schema ${code(schema)}`,
    schema,
    names: listed.filter(isOwnTable).map(({ name }) => name),
    fold: (name) => name,
    describe: async (name) => {
      const relation = byName.get(name);
      return relation
        ? describeTable(reading, relation, families.get(relation.id))
        : { reason: "does not exist" };
    },
    hasRow: async (table, clauses) =>
      (await read(`select 1 from ${identifier(schema)}.${identifier(table)} ${clauses} limit 1`))
        .length > 0,
  };
}
