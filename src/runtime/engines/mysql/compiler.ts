import { createQueryId, MysqlQueryCompiler, type ValueNode } from "kysely";
import type { Sql } from "../../query/database.js";

// Values are written into the statement. The server limits the prepared statements of all its
// clients together, and would give a parameter another type than its value has.

/** A text that has a backslash is written in hexadecimal, so that no SQL mode changes where it ends. */
export function literal(value: unknown): string {
  if (value === null || value === undefined) return "null";
  if (typeof value === "boolean") return value ? "1" : "0";
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number")
    return Number.isSafeInteger(value) ? String(value) : value.toExponential();
  if (value instanceof Uint8Array) return `x'${Buffer.from(value).toString("hex")}'`;
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return text.includes("\\") || text.includes("\0")
    ? `_utf8mb4 x'${Buffer.from(text).toString("hex")}'`
    : `'${text.replaceAll("'", "''")}'`;
}

export class Compiler extends MysqlQueryCompiler {
  protected override appendImmediateValue(value: unknown): void {
    this.append(literal(value));
  }
}

class InliningCompiler extends Compiler {
  protected override visitValue({ value }: ValueNode): void {
    const text = literal(value);
    // Two minus signs in a row could start a comment.
    this.append(text.startsWith("-") ? `(${text})` : text);
  }
}

const compiler = new InliningCompiler();

export function compile(statement: Sql): string {
  return compiler.compileQuery(statement.toOperationNode(), createQueryId()).sql;
}
