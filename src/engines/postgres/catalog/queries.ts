import { addsNoColumn } from "../../../runtime/engines/postgres/inheritance.js";
import { hasReadPolicy } from "../../../runtime/engines/postgres/write-inspector.js";

export interface CatalogContext {
  readonly read: <Row extends object>(text: string, ...values: unknown[]) => Promise<Row[]>;
  readonly schema: string;
  readonly types: ReadonlyMap<number, TypeRow>;
  /** Whether `now()` gives a column without a zone the time in UTC, in winter and in summer. */
  readonly isInUtc: boolean;
}

export const isInUtc = `
  select bool_and(extract(timezone from now() + months * interval '1 month') = 0) as "isInUtc"
  from generate_series(0, 11) as months`;

export const schemas = `
  select nspname as name from pg_namespace
  where nspname !~ '^pg_(toast|temp|catalog)' and nspname <> 'information_schema' order by 1`;

export const defaultSchema = `
  select name from unnest(current_schemas(false)) with ordinality as path (name, place)
  where exists (select from pg_class c join pg_namespace n on n.oid = relnamespace where nspname = name)
  order by place limit 1`;

export interface RelationRow {
  readonly id: number;
  readonly name: string;
  readonly kind: "r" | "p" | "v" | "m" | "f";
  readonly comment: string | null;
  /** The parent table, if this table is a partition of it. */
  readonly partitionOf: number | null;
  /** Other tables inherit from it. */
  readonly isInherited: boolean;
  readonly hasRowSecurity: boolean;
  /** Row-level security applies to this user. */
  readonly isRestricted: boolean;
  readonly hasReadPolicy: boolean;
  readonly hasAnyPolicy: boolean;
  readonly isPopulated: boolean;
  readonly hasInsertTrigger: boolean;
  readonly create: boolean;
  readonly update: boolean;
  readonly delete: boolean;
}

export const relations = `
  select c.oid as id, relname as name, relkind as kind,
    obj_description(c.oid, 'pg_class') as comment,
    (select min(inhparent) from pg_inherits where inhrelid = c.oid and ${addsNoColumn}) as "partitionOf",
    relkind = 'r' and exists (select from pg_inherits where inhparent = c.oid) as "isInherited",
    relrowsecurity as "hasRowSecurity", row_security_active(c.oid) as "isRestricted",
    ${hasReadPolicy} as "hasReadPolicy",
    exists (select from pg_policy where polrelid = c.oid and polcmd in ('r', '*')) as "hasAnyPolicy",
    relispopulated as "isPopulated",
    exists (select from pg_trigger where tgrelid = c.oid and tgtype & 7 = 7) as "hasInsertTrigger",
    has_table_privilege(c.oid, 'insert') as "create",
    has_table_privilege(c.oid, 'update') as "update",
    has_table_privilege(c.oid, 'delete') as "delete"
  from pg_class c join pg_namespace n on n.oid = relnamespace
  where nspname = $1 and relkind in ('r', 'p', 'v', 'm', 'f')
  order by relkind in ('v', 'm'), relname`;

export interface TypeRow {
  readonly id: number;
  readonly name: string;
  /** A domain's base type, or 0 for other types. */
  readonly base: number;
  /** An array's element type, or 0 for other types. */
  readonly element: number;
  readonly modifier: number;
  /** For `money`, the decimal places of the database's currency. */
  readonly scale: number | null;
  readonly isRequired: boolean;
  readonly fallback: string | null;
  readonly labels: string[];
  readonly checks: string[];
}

export const types = `
  select t.oid as id, typname as name, typbasetype as base,
    case when typcategory = 'A' and typlen = -1 then typelem else 0 end as element,
    case when typname = 'money' then scale(0::money::numeric) end as scale,
    typtypmod as modifier, typnotnull as "isRequired", pg_get_expr(typdefaultbin, 0) as fallback,
    array(select enumlabel::text from pg_enum where enumtypid = t.oid order by enumsortorder) as labels,
    array(
      select pg_get_expr(conbin, 0) from pg_constraint where contypid = t.oid and contype = 'c' and convalidated
    ) as checks
  from pg_type t where typrelid = 0`;

export interface ColumnRow {
  readonly name: string;
  readonly declared: string;
  readonly type: number;
  readonly modifier: number;
  readonly dimensions: number;
  readonly isRequired: boolean;
  readonly fallback: string | null;
  readonly identity: "" | "a" | "d";
  readonly isGenerated: boolean;
  readonly comment: string | null;
  readonly isReadable: boolean;
}

export const columns = `
  select attname as name, format_type(atttypid, atttypmod) as declared, atttypid as type,
    atttypmod as modifier, attndims as dimensions, attnotnull as "isRequired",
    pg_get_expr(adbin, adrelid) as fallback, attidentity as identity, attgenerated <> '' as "isGenerated",
    col_description(attrelid, attnum) as comment,
    has_column_privilege(attrelid, attnum, 'select') as "isReadable"
  from pg_attribute left join pg_attrdef on adrelid = attrelid and adnum = attnum
  where attrelid = $1 and attnum > 0 and not attisdropped order by attnum`;

const namesOf = (numbers: string, table: string) => `
  array(
    select attname::text from unnest(${numbers}) with ordinality as part (number, place)
    join pg_attribute on attrelid = ${table} and attnum = number order by place
  )`;

export interface IndexRow {
  readonly name: string;
  readonly isPrimary: boolean;
  readonly isPlain: boolean;
  readonly columns: string[];
}

export const uniqueIndexes = `
  select relname as name, indisprimary as "isPrimary", indpred is null and indexprs is null as "isPlain",
    ${namesOf("(indkey::int2[])[0:indnkeyatts - 1]", "indrelid")} as columns
  from pg_index join pg_class on oid = indexrelid
  where indrelid = $1 and indisunique and indisvalid order by indexrelid`;

export interface ReferenceRow {
  readonly columns: string[];
  readonly schema: string;
  readonly table: string;
  readonly targets: string[];
  readonly rule: string;
}

// A reference to a partitioned table has a copy for each partition.
export const foreignKeys = `
  select ${namesOf("conkey", "conrelid")} as columns, nspname as schema, relname as table,
    ${namesOf("confkey", "confrelid")} as targets, confdeltype as rule
  from pg_constraint k join pg_class c on c.oid = confrelid join pg_namespace n on n.oid = relnamespace
  where conrelid = $1 and contype = 'f' and conparentid = 0 order by k.oid`;

export interface CheckRow {
  readonly text: string;
  /** Whether the check also holds for rows that are older than it. */
  readonly isValidated: boolean;
}

export const checks = `
  select coalesce(pg_get_expr(conbin, conrelid), pg_get_constraintdef(oid)) as text,
    convalidated as "isValidated"
  from pg_constraint where conrelid = $1 and contype in ('c', 'x') order by oid`;
