import pg from "pg";
import { CannotRun, code, suggest } from "../../../diagnostics/diagnostic.js";
import { messageOf } from "../../../runtime/errors.js";
import { identifier } from "../../../runtime/schema/layout.js";
import type { Catalog } from "../catalog.js";
import {
  type Reading,
  type RelationRow,
  relations,
  schemas,
  type TypeRow,
  types,
} from "./queries.js";
import { describeTable } from "./table.js";

export async function openPostgres(url: string, wanted: string | undefined): Promise<Catalog> {
  const client = await connected(url);
  const read: Reading["read"] = async <Row extends object>(text: string, ...values: unknown[]) => {
    try {
      return (await client.query<Row>(text, values)).rows;
    } catch (error) {
      throw new CannotRun(`the database cannot be read: ${messageOf(error)}`);
    }
  };
  const close = async () => {
    await client.query("rollback").catch(() => undefined);
    await client.end();
  };
  try {
    await read(
      "begin read only; set local statement_timeout = '20s'; set local datestyle = 'ISO, YMD'; set local standard_conforming_strings = on",
    );
    // Prisma's URLs name the schema.
    const schema = wanted ?? new URLSearchParams(url.split("?")[1]).get("schema") ?? "public";
    return { ...(await catalogOf(read, schema)), close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function connected(url: string): Promise<pg.Client> {
  // Such a URL is split inside its password, and an error would then show a part of it.
  if (/\/\/[^/?#]*[/?#].*@/s.test(url.replace(/[?&]\w+=[^&]*/g, "")))
    throw new CannotRun(
      "the database's URL is not valid",
      "in a password, write / as %2F, ? as %3F and # as %23",
    );
  try {
    const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 });
    // Without a listener, a connection that breaks would end the process.
    client.on("error", () => undefined);
    await client.connect().catch(async (error: unknown) => {
      await client.end();
      throw error;
    });
    return client;
  } catch (error) {
    const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
    throw new CannotRun(`cannot connect to PostgreSQL: ${messageOf(cause)}`);
  }
}

async function catalogOf(read: Reading["read"], schema: string): Promise<Omit<Catalog, "close">> {
  const known = (await read<{ name: string }>(schemas)).map(({ name }) => name);
  if (!known.includes(schema))
    throw new CannotRun(`the database has no schema ${code(schema)}`, suggest(schema, known));
  const listed = await read<RelationRow>(relations, schema);
  const byName = new Map(listed.map((it) => [it.name, it]));
  const reading: Reading = {
    read,
    schema,
    types: new Map((await read<TypeRow>(types)).map((it) => [it.id, it])),
  };
  return {
    type: "postgres",
    label: `the schema ${code(schema)}`,
    schema,
    names: listed.filter(({ isPartition }) => !isPartition).map(({ name }) => name),
    fold: (name) => name,
    describe: async (name) => {
      const relation = byName.get(name);
      return relation ? describeTable(reading, relation) : { reason: "does not exist" };
    },
    hasRow: async (table, clauses) =>
      (await read(`select 1 from ${identifier(schema)}.${identifier(table)} ${clauses} limit 1`))
        .length > 0,
  };
}
