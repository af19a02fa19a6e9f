import { inspect } from "node:util";
import fc from "fast-check";
import { sql } from "kysely";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ToolError } from "../../src/runtime/common/errors.js";
import { MysqlConnection } from "../../src/runtime/engines/mysql/connection.js";
import { connectionOptions } from "../../src/runtime/engines/mysql/url.js";
import { DataError } from "../../src/runtime/sql/data-error.js";
import { scalars } from "../../src/runtime/sql/functions/index.js";
import { fold } from "../../src/runtime/text/fold.js";
import { typeAt } from "../sql/support/oracle.js";
import { candidates, pools } from "../sql/support/pools.js";
import { timeZones } from "../sql/support/time-pools.js";
import { realMysql } from "../support/mysql.js";

// test/sql/functions holds each function to PostgreSQL's results. Here MySQL must give the same, or fail.

const seed = Number(process.env.SEED ?? 1);
const caseCount = Number(process.env.CASES ?? 25);
const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed, numRuns, unbiased: true });

/** The differences that docs/mysql.md names. */
function isBeyondMysql(type, value) {
  if (typeof value === "number")
    return !Object.is(value, 0) && !(Math.abs(value) > 1e-13 && Math.abs(value) < 2e9);
  if (typeof value !== "string") return false;
  if (type === "text") return /[İıǆǅᾳᾀŉ𐐨𐐀Σ]/u.test(value);
  // Which of two equal intervals is the least is not defined.
  if (type === "interval") return ["30 days", "24:00:00"].includes(value);
  if (type === "numeric") return /\.\d{15}/.test(value);
  return /^(?:date|timestamp)/.test(type) && (value >= "2100" || value < "0002");
}

function agrees({ returns, id }, ours, theirs) {
  if (ours === null || theirs === null) return ours === theirs;
  if (returns === "boolean") return Boolean(ours) === theirs;
  if (returns === "float" || returns === "numeric") {
    const error = Math.abs(Number(ours) - Number(theirs));
    return (
      error <= (id.startsWith("_real") ? 1e-5 : 1e-13) * Math.abs(Number(theirs)) ||
      error < (id.startsWith("distance") ? 1e-3 : 1e-15)
    );
  }
  if (returns === "timestamptz") return theirs.replace(/\.?0*Z$/, "") === ours;
  return String(ours) === String(theirs);
}

describe.runIf(realMysql)("on mysql", () => {
  let connection;
  let spelling;
  beforeAll(async () => {
    connection = await MysqlConnection.open(connectionOptions(realMysql), { timeoutMs: 30_000 });
    spelling = await connection.dialect.loadSpelling(false);
  });
  afterAll(() => connection.close());

  async function computed(entry, values, timeZone) {
    try {
      const args = values.map((it, at) => spelling.constant(typeAt(entry, at), it, false));
      // An argument that need not be a literal is given as one half of the time.
      const literals = values.map((it, at) =>
        entry.literals?.includes(at) || timeZone.length % 2 ? it : undefined,
      );
      const call = spelling.call(entry, args, { environment: { timeZone }, literals });
      const [[value]] = await connection.query(sql`select ${call}`);
      return { value: value === null ? null : spelling.result(entry.returns, value) };
    } catch (error) {
      const isRefusal = error instanceof DataError || (error instanceof ToolError && !error.cause);
      if (isRefusal || (spelling.faultIn(error) ?? "unsupported") !== "unsupported") return {};
      return { crash: String(error.cause ?? error) };
    }
  }

  test("each function gives the result that it is defined to, or fails with a reason", async () => {
    const [wrong, neverAnswered] = [[], []];
    let [defined, answered] = [0, 0];
    for (const entry of scalars.entries) {
      const length = entry.parameters.length + (entry.isVariadic ? 1 : 0);
      const choices = Array.from({ length }, (_, at) => {
        const type = typeAt(entry, at);
        const own = (candidates[entry.id] ?? candidates[entry.name])?.[at] ?? pools[type];
        const pool = own.filter((it) => !isBeyondMysql(type, it));
        return fc.constantFrom(...pool, ...(entry.literals?.includes(at) ? [] : [null]));
      });
      const before = answered;
      for (const [at, values] of sample(fc.tuple(...choices), caseCount).entries()) {
        const literals = values.map((it, place) =>
          entry.literals?.includes(place) ? String(it) : undefined,
        );
        if (entry.check?.(...literals) !== undefined) continue;
        const timeZone = timeZones[at % timeZones.length];
        let theirs;
        try {
          theirs = entry.evaluate({ timeZone }, values);
        } catch {
          continue;
        }
        if (
          entry.returns !== "text" &&
          isBeyondMysql(entry.returns, theirs) &&
          entry.returns !== "numeric"
        )
          continue;
        const { value, crash } = await computed(entry, values, timeZone);
        [defined, answered] = [defined + 1, answered + Number(value !== undefined)];
        if (crash !== undefined || (value !== undefined && !agrees(entry, value, theirs)))
          wrong.push(
            inspect([entry.id, values, timeZone, crash ?? value, theirs], {
              breakLength: Infinity,
            }),
          );
      }
      if (answered === before) neverAnswered.push(entry.id);
    }
    expect(wrong).toEqual([]);
    expect(neverAnswered.filter((it) => it !== "md5(text)")).toEqual([
      "like_escape(text,text)",
      "text::interval",
      "to_char(interval,text)",
    ]);
    expect(answered / defined).toBeGreaterThan(0.9);
  });

  test("a folded text is found in exactly the texts that fold to one with it", async () => {
    const pieces = Array.from("asSßẞfiﬁﬃeéÉæÆøİıσςΣйЙи№℡ｶがか한하ﬅ’' %_\\😀").concat(
      "\u0301",
      "か\u3099",
      "\u1112\u1161",
      "שָׁ",
      "ก่",
    );
    const text = (maxLength) =>
      fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((it) => it.join(""));
    const texts = sample(text(4), 400);
    const rows = sql.join(
      texts.map((it, at) => sql`select ${at} as at, ${Buffer.from(it)} as stored_text`),
      sql` union all `,
    );
    const sought = [...sample(text(2), 150), ...texts.slice(0, 50), "ss", "sss", "fi", "ae", "no"]
      .map(fold)
      .filter((it) => /^\P{M}/u.test(it));
    let found = 0;
    for (const [at, word] of sought.entries()) {
      const isPrefix = at % 3 === 0;
      const test = connection.dialect.hasFolded(sql`stored_text`, word, isPrefix);
      const ours = await connection.query(
        sql`select at from (${rows}) as texts where ${test} order by at`,
      );
      const expected = texts.filter((it) =>
        isPrefix ? fold(it).startsWith(word) : fold(it).includes(word),
      );
      expect({ word, texts: ours.map(([it]) => texts[it]) }).toEqual({ word, texts: expected });
      found += expected.length;
    }
    expect(found).toBeGreaterThan(500);
  });
});
