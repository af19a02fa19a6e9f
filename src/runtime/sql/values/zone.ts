import { dayNumber, microsPerSecond, secondsPerDay } from "./calendar.js";
import { moment, type Moment } from "./moment.js";

/** The offsets of one day in UTC, in which a zone changes at most once. All are in seconds. */
interface DayOffsets {
  readonly before: number;
  readonly after: number;
  /** Since 1970. It is infinite for a day without a change. */
  readonly changesAt: number;
}

/** No zone changed before this day. */
const firstDay = dayNumber(1800, 1, 1);
/** From here on each zone follows a yearly rule, and so repeats with the calendar. */
const firstRegularDay = dayNumber(2100, 1, 1);
const daysIn400Years = 146_097;

/** The limit is for all zones together, since a query may name hundreds. */
const maxCachedDays = 100_000;
let cachedDays = 0;

const secondsOf = ({ days, micros }: Moment) =>
  days * secondsPerDay + Math.floor(micros / microsPerSecond);

/** Converts between instants and a zone's clock. `Intl` is slow, so it is asked once for a day. */
export class Zone {
  readonly #format: Intl.DateTimeFormat | undefined;
  readonly #days = new Map<number, DayOffsets>();

  constructor(name: string) {
    if (isUtc(name)) return;
    this.#format = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" });
  }

  /** The seconds by which the clock is ahead of UTC. */
  offsetAt(instant: Moment): number {
    return this.#format ? this.#offset(secondsOf(instant)) : 0;
  }

  toLocal(instant: Moment): Moment {
    return shift(instant, this.offsetAt(instant));
  }

  /** Like PostgreSQL, it takes the later instant where the clock skips or repeats a time. */
  toInstant(local: Moment): Moment {
    if (!this.#format) return local;
    const seconds = secondsOf(local);
    const before = this.#offset(seconds - secondsPerDay);
    const after = this.#offset(seconds + secondsPerDay);
    return shift(local, -(this.#offset(seconds - after) === after ? after : before));
  }

  /** Each change of the offset up to 2100, as seconds since 1970 and the offset from then on. */
  changes(): { at: number; offset: number }[] {
    const changes = [{ at: -Infinity, offset: this.#ask(firstDay * secondsPerDay) }];
    // No zone has changed and changed back within this many days.
    const stride = 6;
    for (let day = firstDay; this.#format && day < firstRegularDay; day += stride) {
      if (this.#ask((day + stride) * secondsPerDay) === changes.at(-1)?.offset) continue;
      for (let each = day; each < day + stride; each++) {
        const { changesAt, after } = this.#load(each);
        if (changesAt !== Infinity) changes.push({ at: changesAt, offset: after });
      }
    }
    return changes;
  }

  #offset(at: number): number {
    const cycles = Math.floor((at / secondsPerDay - firstRegularDay) / daysIn400Years);
    const seconds = Math.max(
      at - Math.max(cycles, 0) * daysIn400Years * secondsPerDay,
      firstDay * secondsPerDay,
    );
    const day = Math.floor(seconds / secondsPerDay);
    const offsets = this.#days.get(day) ?? this.#load(day);
    return seconds < offsets.changesAt ? offsets.before : offsets.after;
  }

  #load(day: number): DayOffsets {
    let early = day * secondsPerDay;
    let late = early + secondsPerDay;
    const before = this.#ask(early);
    const after = this.#ask(late);
    while (before !== after && late - early > 1) {
      const middle = Math.floor((early + late) / 2);
      if (this.#ask(middle) === before) early = middle;
      else late = middle;
    }
    const offsets = { before, after, changesAt: before === after ? Infinity : late };
    if (++cachedDays > maxCachedDays) {
      for (const zone of zones.values()) zone.#days.clear();
      cachedDays = 1;
    }
    this.#days.set(day, offsets);
    return offsets;
  }

  #ask(at: number): number {
    const text = this.#format?.format(at * 1000) ?? "";
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      /GMT(.)(\d+):(\d+)(?::(\d+))?/.exec(text) ?? [];
    const size = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
    return sign === "+" ? size : 0 - size;
  }
}

export function shift(from: Moment, seconds: number): Moment {
  return seconds === 0 ? from : moment(from.days, from.micros + seconds * microsPerSecond);
}

export const isUtc = (name: string) => /^(?:etc\/)?(?:utc|gmt)$/i.test(name);

const zones = new Map<string, Zone>();
let latest = { name: "UTC", zone: new Zone("UTC") };

/** The name must be one that `Intl` knows. */
export function zoneNamed(name: string): Zone {
  if (name === latest.name) return latest.zone;
  const key = name.toLowerCase();
  const zone = zones.get(key) ?? new Zone(name);
  zones.set(key, zone);
  latest = { name, zone };
  return zone;
}

/** Abbreviations and offsets are left out: PostgreSQL and `Intl` read them differently. */
export function isZoneName(name: string): boolean {
  if (isUtc(name)) return true;
  if (!name.includes("/") || /^systemv/i.test(name)) return false;
  try {
    zoneNamed(name);
    return true;
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
}

export const utc = zoneNamed("UTC");
