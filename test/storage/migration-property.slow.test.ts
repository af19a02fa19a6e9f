import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Evolving } from "../support/evolving.js";
import { databases } from "../support/mysql.js";

// The model knows each value by where it came from. A step changes the spec and the model alike, and
// the database must then agree with the model, or refuse and be as it was.

const kinds = {
  text: { field: { type: "string" }, sample: (n) => `it's ${n}` },
  digits: { field: { type: "string" }, sample: (n) => (n % 2 ? `${n}` : `0${n}`) },
  integer: { field: { type: "integer" }, sample: (n) => n },
  date: { field: { type: "date" }, sample: (n) => `2026-03-0${(n % 9) + 1}` },
  choice: { field: { enum: ["a", "b", "c"] }, sample: (n) => "ab"[n % 2] },
  choices: { field: { enum: ["a", "b", "c"], list: true }, sample: (n) => ["b", "ab"[n % 2]] },
};

const clean = (value) => JSON.parse(JSON.stringify(value));
const each = (value, change) => (Array.isArray(value) ? value.map(change) : change(value));

/** `loses` is what needs leave, `mayRefuse` that a refusal is right, and `mustRefuse` that nothing else is. */
const changes = {
  add({ fields, holders, fresh, kind, pick }) {
    const { field, sample } = kinds[kind];
    fields[fresh] = { ...field, ...(pick % 2 ? { default: sample(pick) } : { optional: true }) };
    if (pick % 2) for (const it of holders) it[fresh] = sample(pick);
    return { fill: () => holders.forEach((it, at) => (it[fresh] = sample(pick + at))) };
  },
  rename(step) {
    return move(step, { [step.name]: step.fresh });
  },
  "move, and reuse the name"(step) {
    const outcome = move(step, { [step.name]: step.fresh });
    step.fields[step.name] = { type: "string", optional: true };
    return outcome;
  },
  swap(step) {
    return move(step, { [step.name]: step.other, [step.other]: step.name });
  },
  chain(step) {
    return move(step, { [step.name]: step.other, [step.other]: step.fresh });
  },
  drop({ state, fields, holders, name, path, isTop }) {
    if (isTop && state.key === name) return {};
    delete fields[name];
    for (const it of holders) delete it[name];
    return { loses: [path], mustRefuse: isTop && state.watched === name };
  },
  retype({ state, fields, holders, name, path, isTop }) {
    const field = fields[name];
    if (!isTop || field.list || field.enum || state.key === name) return {};
    const whole = (text) => (/^[1-9]\d*$/.test(text) ? Number(text) : undefined);
    const [type, convert, loses] = {
      integer: ["decimal", String],
      decimal: ["string", String],
      date: ["datetime", (day) => `${day}T00:00:00Z`],
      datetime: ["boolean", () => undefined, [path]],
      boolean: ["date", () => undefined, [path]],
      string: ["integer", whole, [path]],
    }[field.type];
    fields[name] = { ...field, type, optional: true, default: undefined };
    for (const it of holders) if (it[name] !== undefined) it[name] = convert(it[name]);
    // PostgreSQL does not change the type of a column under a view.
    return { loses, mayRefuse: state.watched === name };
  },
  loosen({ state, fields, name, isTop }) {
    if (!isTop || state.key !== name)
      fields[name] = { ...fields[name], optional: true, default: undefined };
    return {};
  },
  "rename choices"({ fields, holders, name, fresh, pick }) {
    const { enum: [first, second, ...rest] = [], renamedValues: past = {} } = fields[name];
    const renamedValues = pick % 2 ? { [first]: second, [second]: first } : { [first]: fresh };
    if (second === undefined || past[first] === renamedValues[first] || past[second] === first)
      return {};
    const rename = (value) => renamedValues[value] ?? value;
    const fallback = fields[name].default && each(fields[name].default, rename);
    fields[name] = {
      ...fields[name],
      enum: [first, second].map(rename).concat(rest),
      renamedValues,
      default: fallback,
    };
    for (const it of holders) if (it[name] !== undefined) it[name] = each(it[name], rename);
    return {};
  },
  "remove a choice"({ fields, holders, name, pick }) {
    const { enum: choices = [], default: fallback } = fields[name];
    const gone = choices[pick % choices.length];
    if (choices.length < 2 || [fallback].flat().includes(gone)) return {};
    fields[name] = {
      ...fields[name],
      enum: choices.filter((it) => it !== gone),
      renamedValues: undefined,
    };
    return { mustRefuse: holders.some((it) => [it[name]].flat().includes(gone)) };
  },
  reorder({ fields, name }) {
    const field = fields[name];
    delete fields[name];
    fields[name] = field;
    return {};
  },
  "change the key"({ state, fields, holders, name, isTop }) {
    const { optional, list } = fields[name];
    if (!isTop || list) return {};
    fields[name] = { ...fields[name], optional: false, default: undefined };
    state.key = name;
    const values = holders.map((it) => it[name]);
    return {
      loses: optional ? [`${state.main}.${name}`] : [],
      mustRefuse:
        values.includes(undefined) ||
        new Set(values).size < values.length ||
        state.target === state.main,
    };
  },
  retarget({ state }) {
    const loses = ["link.to"];
    state.target = state.target === state.main ? state.twin : state.main;
    state.link = { id: 1 };
    return { loses };
  },
  "swap entities"({ state }) {
    const { main, twin, renamed } = state;
    if (renamed[main] === twin) return {};
    Object.assign(state, { main: twin, twin: main, renamed: { [main]: twin, [twin]: main } });
    state.target = state.target === main ? twin : main;
    return {};
  },
  "rename the entity"({ state, fresh }) {
    if (state.target === state.main) state.target = fresh;
    Object.assign(state, { main: fresh, renamed: { [fresh]: state.main } });
    return {};
  },
};

function move({ state, fields, holders, isTop }, moves) {
  const pairs = Object.entries(moves);
  // The same `renamedFrom` as last time says nothing new.
  if (pairs.some(([from, to]) => from === to || fields[to]?.renamedFrom === from)) return {};
  const rename = (object, mark = (value) => value) => {
    const before = { ...object };
    for (const [from] of pairs) delete object[from];
    for (const [from, to] of pairs) object[to] = mark(before[from], from);
  };
  rename(fields, (field, renamedFrom) => ({ ...field, renamedFrom }));
  for (const it of holders) rename(it);
  if (isTop) for (const role of ["key", "watched"]) state[role] = moves[state[role]] ?? state[role];
  return {};
}

function specOf({ main, twin, renamed, key, fields, target }) {
  return clean({
    [main]: { renamedFrom: renamed[main], key, fields },
    [twin]: { renamedFrom: renamed[twin], fields: { label: "string" } },
    link: { fields: { to: { ref: target, optional: true } } },
  });
}

const addView = (it, { main, watched }) =>
  it.sql(`create view my_view as select id, mine, ${watched} as watched from ${main}s`);

/** A view does not follow a new name on MySQL. So the migration is refused until its owner has dropped it. */
async function withViewMadeAnew(it, first, before, after) {
  expect(first).toContain("the view my_view");
  await it.sql("drop view my_view");
  const refusal = await it.open().then(() => undefined, String);
  await addView(it, refusal === undefined ? after : before);
  return refusal;
}

async function started(storage, seed) {
  const optional = Object.entries(kinds).map(([name, { field }]) => [
    `f_${name}`,
    { ...field, optional: true },
  ]);
  const values = (n) =>
    Object.fromEntries(Object.entries(kinds).map(([name, { sample }]) => [`f_${name}`, sample(n)]));
  const state = clean({
    main: "thing",
    twin: "twin",
    renamed: {},
    key: "id",
    watched: "f_text",
    target: seed % 2 ? "thing" : "twin",
    link: { id: 1, to: 1 },
    fields: {
      id: "integer",
      ...Object.fromEntries(optional),
      lines: { list: true, fields: Object.fromEntries(optional) },
    },
    records: [1, 2].map((id) => ({ id, ...values(id), lines: [values(id + 2), values(id + 5)] })),
  });
  const it = await Evolving.on(storage, specOf(state));
  for (const record of state.records) await it.store.thing.create(record);
  await it.store.twin.create({ label: "twin" });
  await it.store.link.create({ to: 1 });
  await it.sql(`
    alter table things add column mine text;
    update things set mine = 'mine ' || id;
    create index my_index on things (mine, f_text${storage === "mysql" ? "(20)" : ""})`);
  await addView(it, state);
  await it.addTrigger("things", "mine");
  return { it, state };
}

async function expectAgreement(it, { main, twin, records, link, watched }) {
  expect((await it.all(main)).sort((a, b) => a.id - b.id)).toEqual(clean(records));
  expect([await it.all(twin), await it.all("link")]).toEqual([[{ id: 1, label: "twin" }], [link]]);
  expect(await it.objects()).toEqual(["my_index", "my_trigger", "my_view"]);
  expect(await it.sql("select id, mine, watched from my_view order by 1")).toEqual(
    records.map((record) => [
      String(record.id),
      `mine ${record.id}`,
      record[watched]?.toString() ?? null,
    ]),
  );
}

function expectNeedsLeave(it, spec) {
  expect(() => it.generate(spec)).toThrow("destructive-change");
}

async function expectUnchanged(it, refusal, stored) {
  expect(refusal).toMatch(/nothing was changed|impossible-change/);
  expect(await it.dump()).toEqual(stored);
}

const steps = fc.record({
  change: fc.constantFrom(...Object.keys(changes)),
  isTop: fc.constantFrom(true, true, false),
  kind: fc.constantFrom(...Object.keys(kinds)),
  pick: fc.integer({ min: 1, max: 60 }),
});

const runs = databases.flatMap((storage) =>
  Array.from({ length: Number(process.env.HISTORIES ?? 6) }, (_, seed) => ({ storage, seed })),
);

test.for(runs)(
  "in history $seed on $storage, each step keeps all that was not named, or changes nothing",
  async ({ storage, seed }) => {
    let { it, state } = await started(storage, seed);
    let applied = 0;
    for (const [index, step] of fc.sample(steps, { seed, numRuns: 16, unbiased: true }).entries()) {
      const next = clean(state);
      const fields = step.isTop ? next.fields : next.fields.lines.fields;
      const holders = step.isTop ? next.records : next.records.flatMap(({ lines }) => lines);
      const all = Object.keys(fields).filter((name) => name.startsWith("f"));
      const enums = all.filter((name) => fields[name].enum);
      const names = step.change.includes("choice") && enums.length > 0 ? enums : all;
      const [name, other] = [0, 1].map(
        (offset) => names[((step.pick >> 1) + offset) % names.length],
      );
      const path = [next.main, ...(step.isTop ? [] : ["lines"]), name].join(".");
      const outcome = changes[step.change]({
        ...step,
        state: next,
        fields,
        holders,
        name,
        other,
        path,
        fresh: `f${index}`,
      });
      const { loses = [], mayRefuse, mustRefuse, fill } = outcome;
      if (JSON.stringify(next) === JSON.stringify(state)) continue;

      const label = `step ${index}: ${step.change} ${path}`;
      const [stored, files, { close }] = [await it.dump(), it.project.snapshot("specs"), it];
      if (loses.length > 0) expectNeedsLeave(it, specOf(next));
      let refusal = await it.change(specOf(next), ...loses).then(() => undefined, String);
      const renamesViewed = next.main !== state.main || next.watched !== state.watched;
      if (storage === "mysql" && renamesViewed) {
        await expectUnchanged(it, refusal, stored);
        refusal = await withViewMadeAnew(it, refusal, state, next);
      }
      const isRight = refusal === undefined ? !mustRefuse : Boolean(mustRefuse || mayRefuse);
      expect({ label, refusal, isRight }).toEqual({ label, refusal, isRight: true });
      if (refusal === undefined) {
        await close();
        state = next;
        applied++;
      } else {
        await expectUnchanged(it, refusal, stored);
        rmSync(it.project.path("specs"), { recursive: true });
        it.project.write(files);
      }
      await expectAgreement(it, state);
      if (refusal !== undefined || !fill) continue;
      fill();
      for (const record of clean(state.records)) {
        const { [state.key]: key, ...rest } = record;
        await it.store[state.main].update({ [state.key]: key }, rest);
      }
    }
    expect(applied).toBeGreaterThan(4);

    const table = it.server.entities[0].table.name;
    await it.sql(
      `create table copied as select * from ${table} where id = 1; delete from ${table} where id = 2; update copied set id = 3, mine = 'new'`,
    );
    await it.sql(
      `delete from links; delete from ${table}; insert into ${table} select * from copied`,
    );
    expect(await it.sql("select entry from log")).toEqual([["new"]]);
  },
);
