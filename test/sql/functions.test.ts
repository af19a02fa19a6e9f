import { inspect } from "node:util";
import fc from "fast-check";
import pg from "pg";
import { afterAll, beforeAll, expect, test } from "vitest";
import { DataError } from "../../src/runtime/sql/data-error.js";
import { aggregates, scalars } from "../../src/runtime/sql/functions/index.js";
import { decimalOf, round } from "../../src/runtime/sql/values/numeric.js";
import { postgresUrl } from "../support/postgres.js";
import {
  aggregateAnswers,
  failed,
  preceding,
  prepare,
  scalarAnswers,
  typeAt,
} from "./support/oracle.js";
import { approximate, candidates, pools } from "./support/pools.js";
import { timeZones } from "./support/time-pools.js";

/** `SEED=7 CASES=2000` tries more than the suite does. */
const seed = Number(process.env.SEED ?? 1);
const caseCount = Number(process.env.CASES ?? 60);

let client;

beforeAll(async () => {
  client = new pg.Client(await postgresUrl());
  await client.connect();
  await prepare(client);
});

afterAll(() => client.end());

const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed, numRuns, unbiased: true });

function poolAt(entry, at) {
  const own = (candidates[entry.id] ?? candidates[entry.name])?.[at];
  if (!entry.literals?.includes(at)) return [...(own ?? pools[typeAt(entry, at)]), null];
  if (!own) throw new Error(`Parameter ${at} needs candidates`);
  return own;
}

/** Every combination where there are few. */
function argumentsOf(entry) {
  const length = entry.parameters.length + (entry.isVariadic ? 2 : 0);
  const choices = Array.from({ length }, (_, at) => poolAt(entry, at));
  const count = Math.max(caseCount, ...choices.map((it) => 2 * it.length));
  const lists =
    choices.reduce((product, it) => product * it.length, 1) <= count
      ? choices.reduce((all, pool) => all.flatMap((list) => pool.map((it) => [...list, it])), [[]])
      : sample(fc.tuple(...choices.map((it) => fc.constantFrom(...it))), count);
  const literalsOf = (values) =>
    values.map((it, at) => (entry.literals?.includes(at) ? String(it) : undefined));
  return lists.filter((values) => entry.check?.(...literalsOf(values)) === undefined);
}

function attempt(compute) {
  try {
    return compute();
  } catch (error) {
    if (error instanceof DataError) return failed;
    throw error;
  }
}

function agrees(entry, ours, theirs) {
  if (Array.isArray(ours) && Array.isArray(theirs))
    return ours.every((it, at) => agrees(entry, it, theirs[at]));
  // Before version 16, PostgreSQL gives a whole power 16 decimal places whatever its size.
  const isOldPower = client.version < 16 && /^(?:\^|power|pow)\(numeric/.test(entry.id);
  if (isOldPower && ours === failed && Number(String(theirs)) === 0) return true;
  if (ours === failed || theirs === failed) return ours === theirs && !entry.isTotal;
  if (typeof ours === "number" && typeof theirs === "number" && approximate.has(entry.name))
    return Math.abs(ours - theirs) <= 4 * Number.EPSILON * Math.abs(theirs);
  // Its formula magnifies those bits, most of all between opposite points.
  if (entry.name === "distance_km" && ours && theirs) return Math.abs(ours - theirs) < 0.001;
  if (isOldPower && ours && theirs) {
    const [a, b] = [ours, theirs].map(decimalOf);
    const scale = Math.min(a.scale, b.scale);
    return round(a, scale).units === round(b, scale).units;
  }
  return Object.is(ours, theirs);
}

function expectAgreement(entry, outcomes) {
  const differences = outcomes.filter(({ ours, theirs }) => !agrees(entry, ours, theirs));
  expect(
    differences.slice(0, 5).map((it) => inspect(it, { breakLength: Infinity, depth: 4 })),
  ).toEqual([]);
  expect(outcomes.flatMap((it) => it.ours).some((it) => it !== failed && it !== null)).toBe(true);
}

const byId = (table) => table.entries.map((entry) => [entry.id, entry]);

test("no two entries have one id", () => {
  const ids = [...scalars.entries, ...aggregates.entries].map((it) => it.id);
  expect(ids.filter((id, at) => ids.indexOf(id) !== at)).toEqual([]);
});

test.for(byId(scalars))("%s computes what PostgreSQL does", async ([, entry]) => {
  const zones = [entry.returns, ...entry.parameters].includes("timestamptz") ? timeZones : ["UTC"];
  const cases = argumentsOf(entry).map((values, at) => ({
    values,
    timeZone: zones[at % zones.length],
  }));
  const answers = await scalarAnswers(client, entry, cases);
  const outcomes = cases.map(({ values, timeZone }, at) => ({
    values,
    timeZone,
    ours: attempt(() => entry.evaluate({ timeZone }, values)),
    theirs: answers[at],
  }));
  // Whether PostgreSQL checks an argument that stands beside a null depends on its plan.
  const isMoot = ({ values, ours, theirs }) =>
    !entry.isTotal && values.includes(null) && ours === null && theirs === failed;
  expectAgreement(
    entry,
    outcomes.filter((it) => !isMoot(it)),
  );
});

function groupsOf(entry) {
  const row = fc.tuple(...entry.parameters.map((_, at) => fc.constantFrom(...poolAt(entry, at))));
  const groups = sample(fc.array(row, { minLength: 1, maxLength: 7 }), Math.ceil(caseCount / 5));
  if (!entry.isOrderedSet) return [[], ...groups];
  // A group has one fraction. Which of 1.0 and 1.00 a sort puts first is not defined.
  const isTwin = (value) =>
    ["0.00", "1.0", "1.00", "30 days", "24:00:00", -0].some((it) => Object.is(it, value));
  return groups.map((rows) =>
    rows.map(([value]) => [isTwin(value) ? null : value, ...rows[0].slice(1)]),
  );
}

function accumulate(entry, rows, isSliding) {
  const state = entry.start(isSliding);
  const results = rows.flatMap((row, at) => {
    if (isSliding && at > preceding) state.remove(...rows[at - preceding - 1]);
    state.add(...row);
    return isSliding ? [state.result()] : [];
  });
  return isSliding ? results : [state.result()];
}

test.for(byId(aggregates))("the aggregate %s computes what PostgreSQL does", async ([, entry]) => {
  for (const isSliding of entry.isGroupOnly ? [false] : [false, true]) {
    const groups = groupsOf(entry).filter((rows) => !isSliding || rows.length > 0);
    const answers = await aggregateAnswers(client, entry, groups, isSliding);
    const ours = groups.map((rows) => attempt(() => accumulate(entry, rows, isSliding)));
    expectAgreement(
      entry,
      groups.map((rows, at) => ({ rows, isSliding, ours: ours[at], theirs: answers[at] })),
    );
  }
});
