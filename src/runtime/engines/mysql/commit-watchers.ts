import { sql } from "kysely";
import type { Database } from "../../query/database.js";
import { Watchers } from "../../store/watchers.js";

const pollMs = 500;

/** A long transaction may leave an old time, and a view may read another database. */
const maxQuietPolls = 20;

/** A table's time has whole seconds, so a recent one may hide a further commit. */
const lastWrites = sql`
  select sum(unix_timestamp(update_time)), max(update_time) >= now() - interval 1 second
  from information_schema.tables where table_schema = database()`;

/** MySQL has no notifications, but keeps the time of each table's last commit, by any program. */
export function commitWatchers(database: Pick<Database, "query">): Watchers {
  let last: string | undefined;
  let quietPolls = 0;
  const watchers = new Watchers(async () => {
    // While the database is away, nothing can be read. Afterwards anything may have changed.
    const [row] = await database.query(lastWrites).catch(() => []);
    const [state, isRecent] = [row && String(row), Boolean(row?.[1])];
    if (row && (state !== last || isRecent || ++quietPolls >= maxQuietPolls)) {
      quietPolls = 0;
      watchers.notify();
    }
    last = state;
  }, pollMs);
  return watchers;
}
