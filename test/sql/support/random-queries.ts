// Random queries over the shop. In a template, a type in braces stands for any expression of that type.

const lines = (text) => text.trim().split(/\s*(?:\n|;)\s*/);

const columns = {
  customers: {
    int: ["id", "manager_id"],
    text: ["name", "city"],
    date: ["joined_on"],
    bool: ["is_active"],
    float: ["score"],
  },
  sales: {
    int: ["id", "customer_id", "quantity"],
    text: ["status"],
    num: ["amount"],
    instant: ["sold_at"],
    local: ["packed_at"],
  },
};

const literals = {
  int: lines("0; 1; 2; 3; 7; (-2); null::int"),
  num: lines("0.5; 100.00; 99.0; (-0.1); 150.0; 2.50"),
  float: lines("1.5::float; 0.25::float; (-2)::float"),
  text: lines(
    "'Oslo'::text; 'oslo'::text; 'paid'::text; 'é'::text; ''::text; 'Zoë 😀'::text; '12'::text",
  ),
  bool: lines("true; false; null::bool"),
  date: lines("date '2026-01-01'; date '2026-03-29'; date '2024-02-29'"),
  instant: lines(
    "timestamptz '2026-02-01 00:00Z'; timestamptz '2026-03-29 02:30'; timestamptz '2026-10-25 00:30Z'",
  ),
  local: lines("timestamp '2026-02-01 09:00'; timestamp '2026-03-29 02:30'"),
};

const types = Object.keys(literals);

const forms = {
  int: lines(`
    ({int} + {int}); ({int} - {int}); ({int} / nullif({int}, 0)); ({int} % nullif({int}, 0)); abs({int}); length({text})
    ({date} - {date}); extract(month from {instant})::int; extract(isodow from {date})::int; strpos({text}, 'o')
    extract(hour from {local})::int; extract(week from {instant})::int; sign({num})::int; {bool}::int`),
  num: lines(`
    ({num} + {num}); ({num} - {int}); ({num} * {int}); ({num} * {num}); ({num} / nullif({int}, 0)); round({num}, 1)
    ({int} / nullif({num}, 0)); round({num}); floor({num}); trunc({num}, -1); abs({num}); {int}::numeric
    extract(epoch from {instant} - {instant})`),
  float: lines(
    "({float} + {float}); ({float} * {int}); round({float}); {int}::float; abs({float}); ({float} / 4)",
  ),
  text: lines(`
    ({text} || {text}); lower({text}); upper({text}); left({text}, {int}); substr({text}, {int}); trim({text})
    concat({text}, {int}); replace({text}, 'o', {text}); {int}::text; {date}::text; to_char({instant}, 'YYYY-MM-DD HH24')
    split_part({text}, ' ', 1); lpad({text}, 5, '0'); initcap({text}); regexp_replace({text}, '[a-o]+', '-', 'g')`),
  bool: lines(`
    ({bool} and {bool}); ({bool} or {bool}); (not {bool}); ({text} like '%o%'); ({text} ilike 'o_l%'); ({text} ~ '^[A-Z]')
    ({int} < {num}); ({date} <= {instant}); ({local} > {date}); ({instant} >= {local}); ({int} = {float}); ({bool} is true)`),
  date: lines(
    "({date} + {int}); {instant}::date; {local}::date; date_trunc('month', {date})::date",
  ),
  instant: lines(`
    date_trunc('day', {instant}); date_trunc('month', {instant}); date_trunc('week', {instant}); {date}::timestamptz
    ({instant} + interval '1 month'); ({instant} - interval '1 day 2 hours'); {local}::timestamptz`),
  local: lines(`
    ({date} + interval '36 hours'); {instant}::timestamp; ({instant} at time zone 'Asia/Kathmandu'); date_trunc('hour', {local})`),
};

/** These fail for some values. */
const riskyForms = {
  int: lines(
    "({int} / {int}); (10 % {int}); {text}::int; {num}::int; ({int} * 4611686018427387904)",
  ),
  num: lines("({num} / {num}); {text}::numeric; ln({num}); {num}::numeric(4, 1)"),
  float: lines("sqrt({float}); (1 / {float})"),
  text: lines("repeat({text}, {int} * 20000); chr({int})"),
  bool: lines("{text}::bool; (1 / ({int} - 7) > 0); (1 / length({text}) > 0)"),
  date: lines("{text}::date; make_date(2026, {int}, 1)"),
};

const anyTypeForms = lines(`
  coalesce({same}, {same}); (case when {bool} then {same} else {same} end); (case when {bool} then {same} end)
  nullif({same}, {same}); greatest({same}, {same}); least({same}, {same})`);

const tests = lines(`
  ({same} = {same}); ({same} < {same}); ({same} >= {same}); ({same} <> {same}); ({same} is null)
  ({same} is distinct from {same}); ({same} between {same} and {same}); ({same} in ({same}, {same}))`);

const aggregates = lines(`
  count(*); count({any}); count(distinct {any}); sum({int}); sum({num}); avg({int}); avg({num}); min({num}); max({text})
  max({instant}); min({date}); bool_or({bool}); count(*) filter (where {bool}); sum({num}) filter (where {bool})
  sum(distinct {int}); string_agg(distinct {text}, ','); percentile_disc(0.5) within group (order by {num})`);

/** Their results do not depend on the order among ties. */
const windows = lines(`
  rank() over (order by {any}); dense_rank() over (partition by {any} order by {any} desc); count(*) over (partition by {any})
  sum({num}) over (order by {any}); min({text}) over (partition by {bool} order by {any} nulls first)`);

/** PostgreSQL may give any of several results for these. */
const openWindows = lines(
  "row_number() over (); lag({any}) over (order by {bool}); first_value({any}) over ()",
);

const joins = {
  "customers customers": (a, b) => `${a}.manager_id = ${b}.id`,
  "customers sales": (a, b) => `${a}.id = ${b}.customer_id`,
  "sales customers": (a, b) => `${a}.customer_id = ${b}.id`,
  "sales sales": (a, b) => `${a}.amount = ${b}.amount`,
};

export class RandomQueries {
  #aliases = 0;

  /** With `isWild`, a query may fail, or may have several right answers. `omitted` columns are not named. */
  constructor(random, { isWild = false, omitted = [] } = {}) {
    Object.assign(this, { random, isWild, omitted });
  }

  /** Returns a statement, and whether it sorts its rows fully. */
  next() {
    const { random } = this;
    const { text, count } = random.pick([
      () => this.#plain(),
      () => this.#plain(),
      () => this.#grouped(),
      () => this.#combined(),
      () => this.#nested(),
    ])();
    if (random.isOneIn(2))
      return { sql: text + (this.isWild && random.isOneIn(2) ? " limit 3" : ""), isSorted: false };
    const direction = () => random.pick(["", " desc", " nulls first", " desc nulls last"]);
    const order = random.several(this.isWild ? 1 : count, (at) => at + 1 + direction());
    return {
      sql: `${text} order by ${order.join(", ")}${random.pick(["", " limit 5", " limit 4 offset 2"])}`,
      isSorted: true,
    };
  }

  #table() {
    const [table, alias] = [this.random.pick(Object.keys(columns)), `t${this.#aliases++ % 100}`];
    const scope = Object.entries(columns[table]).flatMap(([type, names]) =>
      names
        .filter((it) => !this.omitted.includes(it))
        .map((it) => ({ type, text: `${alias}.${it}` })),
    );
    return { table, alias, scope, from: `${table} ${alias}` };
  }

  #from() {
    const [a, b] = [this.#table(), this.#table()];
    if (this.random.isOneIn(2)) return a;
    const scope = [...a.scope, ...b.scope];
    const type = this.random.pick(["join", "join", "left join", "right join", "full join"]);
    const more = this.random.isOneIn(3) ? ` and ${this.#value("bool", scope, 1)}` : "";
    const on = joins[`${a.table} ${b.table}`](a.alias, b.alias) + more;
    return { scope, from: `${a.from} ${type} ${b.from} on ${on}` };
  }

  #where(scope) {
    if (this.random.isOneIn(3)) return "";
    const value = this.random.isOneIn(4)
      ? this.#subqueryTest(scope)
      : this.#value("bool", scope, 2);
    return ` where ${value}`;
  }

  #subqueryTest(outer) {
    const { from, scope } = this.#table();
    const type = this.random.pick(types);
    const [value, item] = [this.#value(type, outer, 1), this.#value(type, scope, 1)];
    const rows = `from ${from} where ${this.#value("bool", [...scope, ...outer], 1)}`;
    return this.random.pick([
      `exists (select 1 ${rows} and ${item} = ${value})`,
      `not exists (select 1 ${rows})`,
      `${value} in (select ${item} ${rows})`,
      `${value} not in (select ${item} ${rows})`,
      `${value} > all (select ${item} ${rows})`,
      `(select count(*) ${rows}) > 1`,
      ...(this.isWild ? [`${value} = (select ${item} ${rows})`] : []),
    ]);
  }

  #plain(given) {
    const { random } = this;
    const { from, scope } = this.#from();
    const wanted = given ?? random.several(1 + random.below(3), () => random.pick(types));
    const list = wanted.map((type, at) => `${this.#value(type, scope, 2)} as c${at}`);
    if (!given && random.isOneIn(3))
      list.push(
        this.#fill(random.pick(this.isWild ? [...windows, ...openWindows] : windows), scope, 1),
      );
    const text = `select ${random.isOneIn(5) ? "distinct " : ""}${list.join(", ")} from ${from}${this.#where(scope)}`;
    return { text, count: list.length };
  }

  #grouped({ from, scope } = this.#from()) {
    const { random } = this;
    const keys = random.several(random.below(3), () => this.#value(random.pick(types), scope, 1));
    const measures = random.several(1 + random.below(2), () =>
      this.#fill(random.pick(aggregates), scope, 1),
    );
    const groups = keys.length > 0 ? ` group by ${keys.map((_, at) => at + 1).join(", ")}` : "";
    const having = random.isOneIn(4) ? " having count(*) > 1" : "";
    const text = `select ${[...keys, ...measures].join(", ")} from ${from}${this.#where(scope)}${groups}${having}`;
    return { text, count: keys.length + measures.length };
  }

  #combined() {
    const wanted = this.random.several(1 + this.random.below(2), () => this.random.pick(types));
    const operator = this.random.pick([
      "union",
      "union all",
      "intersect",
      "except",
      "except all",
      "intersect all",
    ]);
    return {
      text: `${this.#plain(wanted).text} ${operator} ${this.#plain(wanted).text}`,
      count: wanted.length,
    };
  }

  #nested() {
    const wanted = this.random.several(4, () => this.random.pick(types));
    const scope = wanted.map((type, at) => ({ type, text: `r.c${at}` }));
    const inner = this.#plain(wanted).text;
    if (this.random.isOneIn(2)) return this.#grouped({ scope, from: `(${inner}) r` });
    const { text, count } = this.#grouped({ scope, from: "r" });
    return { text: `with r as (${inner}) ${text}`, count };
  }

  #value(type, scope, depth) {
    const { random } = this;
    const own = scope.filter((it) => it.type === type);
    if (depth === 0 || (own.length > 0 && random.isOneIn(3)))
      return own.length > 0 && !random.isOneIn(4)
        ? random.pick(own).text
        : random.pick(literals[type]);
    if (this.isWild && riskyForms[type] && random.isOneIn(7))
      return this.#fill(random.pick(riskyForms[type]), scope, depth - 1);
    if (type === "bool" && random.isOneIn(2))
      return this.#fill(
        random.pick(tests).replaceAll("same", random.pick(scope).type),
        scope,
        depth - 1,
      );
    const form = random.pick(random.isOneIn(4) ? anyTypeForms : forms[type]);
    return this.#fill(form.replaceAll("same", type), scope, depth - 1);
  }

  #fill(template, scope, depth) {
    return template.replace(/\{(\w+)\}/g, (_, type) => {
      // As a key, a bare number would be a position.
      const value = this.#value(type === "any" ? this.random.pick(scope).type : type, scope, depth);
      return /^(?:\d|true|false)/.test(value)
        ? `(${value}${/^\d/.test(value) ? " + 0" : " and true"})`
        : value;
    });
  }
}
