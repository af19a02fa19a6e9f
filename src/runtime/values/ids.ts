import { randomInt, randomUUID } from "node:crypto";
import type { idKinds } from "./field.js";

const digits = "0123456789";
const letters = "abcdefghijklmnopqrstuvwxyz";
const base36 = digits + letters;
const crockford32 = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const urlSafe = `${base36}${letters.toUpperCase()}_-`;

function randomText(alphabet: string, length: number): string {
  return Array.from({ length }, () => alphabet[randomInt(alphabet.length)]).join("");
}

function padded(number: number, radix: number, length: number): string {
  return number.toString(radix).padStart(length, "0");
}

let last = { time: 0, count: 0 };

/** Every id's count fits in this many values. */
const countsPerMs = 2 ** 10;

/** Returns the time and a count within it, so that this process's ids sort in the order of their making. */
function tick(): typeof last {
  const time = Math.max(Date.now(), last.count + 1 < countsPerMs ? last.time : last.time + 1);
  last = { time, count: time === last.time ? last.count + 1 : 0 };
  return last;
}

const makers: Record<(typeof idKinds)[number], (length: number | undefined) => string> = {
  uuid: () => randomUUID(),
  uuid7() {
    const { time, count } = tick();
    const start = padded(time, 16, 12);
    // Version 7 has the same last 64 bits as version 4.
    return `${start.slice(0, 8)}-${start.slice(8)}-7${padded(count, 16, 3)}${randomUUID().slice(18)}`;
  },
  cuid() {
    const { time, count } = tick();
    // Random characters also take the place of the host's fingerprint.
    return `c${padded(time, 36, 8)}${padded(count, 36, 4)}${randomText(base36, 12)}`;
  },
  cuid2: () => randomText(letters, 1) + randomText(base36, 23),
  ulid() {
    const { time, count } = tick();
    const start = padded(time, 32, 10) + padded(count, 32, 2);
    return (
      start.replace(/./g, (it) => crockford32[parseInt(it, 32)] ?? "") + randomText(crockford32, 14)
    );
  },
  nanoid: (length = 21) => randomText(urlSafe, length),
};

export function newId(kind: keyof typeof makers, length?: number): string {
  return makers[kind](length);
}
