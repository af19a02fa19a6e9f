import { Memo } from "../../common/memo.js";
import { zoneNamed } from "../../sql/values/zone.js";

// A server knows time zones only if someone has loaded them, and then only up to 2038. So a
// statement brings the offsets of its zone along.

/** What `to_seconds` gives for the start of 1970. */
const epochSeconds = 62_167_219_200;

const changesByZone = new Memo<{ at: number; offset: number }[]>(100);

/** The zone's offset in seconds at a time in UTC or, if `isLocal`, on its own clock. */
export function offsetAt(time: string, zone: string, isLocal = false): string {
  const changes = changesByZone.get(zone, () => zoneNamed(zone).changes());
  if (changes.length === 1) return String(changes[0]?.offset);
  // Where the clock skips or repeats a time, this takes the later instant, as PostgreSQL does.
  const starts = changes.slice(1).map(({ at, offset }) => at + (isLocal ? offset : 0));
  const place = `interval(to_seconds(${time}) - ${epochSeconds}, ${starts.join()})`;
  return `cast(elt(${place} + 1, ${changes.map(({ offset }) => offset).join()}) as signed)`;
}

export function toLocal(instant: string, zone: string): string {
  const offset = offsetAt(instant, zone);
  return offset === "0" ? instant : `(${instant} + interval ${offset} second)`;
}

export function toInstant(local: string, zone: string): string {
  const offset = offsetAt(local, zone, true);
  return offset === "0" ? local : `(${local} - interval ${offset} second)`;
}
