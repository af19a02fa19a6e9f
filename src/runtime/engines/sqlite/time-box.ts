import { Memo } from "../../common/memo.js";
import type { RawSqlResult } from "../../query/database.js";
import { identifier } from "../../schema/layout.js";
import { callsInEveryScan } from "./bytecode.js";
import type { Executor, Step } from "./executor.js";

/** The longest that one statement may keep other calls waiting. */
const budgetMs = 15;
/** A caller's own query is often slow, and then this time is lost. */
const queryBudgetMs = 2;
/** Any statement of the store is quick on a database this small. */
const smallBytes = 2 ** 20;
const remeasureMs = 50;
/**
 * A slow statement skips this process for so long, so that a burst of calls does not spend the
 * budget once each.
 */
const staysSlowMs = 500;

const inTime = "_mcpgen_in_time";
/** A caller's own query calls the query language's functions only in a helper. Their names are quoted. */
const callsQueryFunction = /"\(/;
const whereOutsideQuotes = /"[^"]*"|'[^']*'|\bwhere\b/g;

/** The parts of the schema that add a cost which a statement's text does not show. */
interface Schema {
  readonly version: unknown;
  /** Quoted, and in lower case. */
  readonly views: readonly string[];
  readonly hasTriggers: boolean;
  readonly plans: Memo<Plan>;
}

interface Plan {
  /** A view, a user's trigger or a slow function runs in it, so it may take any time on any database. */
  readonly isOpaque: boolean;
  /** The statement with deadline checks added, or `false` if they would miss a scan. */
  checked?: string | false;
  slowUntil: number;
}

/**
 * Runs the store's statements and simple queries in this process as long as they are quick. The driver cannot interrupt
 * one, but a function in its `where` can throw.
 */
export class TimeBox {
  readonly #executor: Executor;
  #schema: Schema | undefined;
  #isSmall = false;
  #measuredAt = -Infinity;
  #deadline = Infinity;
  #hasOverrun = false;

  constructor(executor: Executor) {
    this.#executor = executor;
    executor.native.function(inTime, { deterministic: false }, () => {
      if (performance.now() < this.#deadline) return 1;
      this.#hasOverrun = true;
      throw new Error("The statement has used up its time");
    });
  }

  /** Whether no statement of the store can be slow. */
  get isAlwaysQuick(): boolean {
    const { views, hasTriggers } = this.#measure(performance.now());
    return this.#isSmall && views.length === 0 && !hasTriggers;
  }

  /** Returns undefined if the step must run in a helper process. One that writes must then be rolled back. */
  run(step: Step): RawSqlResult | undefined {
    const { text, parameters, raw } = step;
    if (raw && (!raw.isSimple || callsQueryFunction.test(text))) return undefined;
    if (!parameters) return this.#executor.run(step);
    const now = performance.now();
    const schema = this.#measure(now);
    const plan = schema.plans.get(text, () => this.#plan(text, schema));
    if (plan.isOpaque || now < plan.slowUntil) return undefined;
    if (this.#isSmall && !raw) return this.#executor.run(step);

    plan.checked ??= this.#withChecks(text, parameters);
    if (plan.checked === false) return undefined;
    this.#deadline = performance.now() + (raw ? queryBudgetMs : budgetMs);
    this.#hasOverrun = false;
    try {
      return this.#executor.run({ ...step, text: plan.checked });
    } catch (error) {
      if (!this.#hasOverrun) throw error;
      plan.slowUntil = now + staysSlowMs;
      return undefined;
    }
  }

  #plan(text: string, { views, hasTriggers }: Schema): Plan {
    const isOpaque =
      this.#executor.slowCalls.some((call) => text.includes(call)) ||
      views.some((view) => text.toLowerCase().includes(view)) ||
      (hasTriggers && !this.#executor.prepare(text).isReadOnly);
    return { isOpaque, slowUntil: 0 };
  }

  #withChecks(text: string, parameters: readonly unknown[]): string | false {
    // A call out of SQLite costs more than most rows do, so only one row in 32 is checked. A text
    // search checks every row, as a text may be long.
    const sampling = /\b(?:has_words|fold)\(/.test(text) ? "" : "random() & 31 or ";
    const check = `where (${sampling}${inTime}()) and`;
    const checked = text.replace(whereOutsideQuotes, (token) =>
      token === "where" ? check : token,
    );
    return callsInEveryScan(this.#executor.native, checked, parameters, inTime) && checked;
  }

  #measure(now: number): Schema {
    if (this.#schema && now - this.#measuredAt < remeasureMs) return this.#schema;
    const rows = (text: string) => this.#executor.prepare(text).all([]);
    const [[bytes, version] = []] = rows(
      "select page_count * page_size, schema_version from pragma_page_count, pragma_page_size, pragma_schema_version",
    );
    if (!this.#schema || this.#schema.version !== version) {
      const names = (type: string) =>
        rows(`select name from sqlite_schema where type = '${type}' and name not glob '_mcpgen*'`);
      this.#schema = {
        version,
        views: names("view").map(([name]) => identifier(String(name)).toLowerCase()),
        hasTriggers: names("trigger").length > 0,
        plans: new Memo(500),
      };
    }
    this.#isSmall = Number(bytes) <= smallBytes;
    this.#measuredAt = now;
    return this.#schema;
  }
}
