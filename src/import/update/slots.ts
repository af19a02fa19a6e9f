import { isNewInSource, type Link } from "./links.js";

interface Slot {
  /** The nearest column before it that both versions have. */
  readonly previous: Link | undefined;
  readonly isLast: boolean;
  /** The columns of its own version in the same slot, in order. */
  readonly run: Link[];
}

/**
 * The positions of the removed and the new columns among those that stayed. A database keeps a renamed
 * column between the same neighbours, and puts a new one last.
 */
export class Slots {
  readonly #slots = new Map<Link, Slot>();

  constructor(links: readonly Link[]) {
    for (const side of ["base", "theirs"] as const) {
      const stays = (it: Link) => it.theirs !== undefined && !isNewInSource(it);
      const ordered = links
        .filter((it) => it[side] && (it.base || isNewInSource(it)))
        .sort((a, b) => (a[side]?.index ?? 0) - (b[side]?.index ?? 0));
      const last = ordered.filter(stays).at(-1);
      let slot: Slot = { previous: undefined, isLast: !last, run: [] };
      for (const link of ordered) {
        if (stays(link)) slot = { previous: link, isLast: link === last, run: [] };
        else {
          slot.run.push(link);
          this.#slots.set(link, slot);
        }
      }
    }
  }

  areShared(old: Link, fresh: Link): boolean {
    return this.#slots.get(old)?.previous === this.#slots.get(fresh)?.previous;
  }

  isLast(link: Link): boolean {
    return this.#slots.get(link)?.isLast ?? true;
  }

  runOf(link: Link): readonly Link[] {
    return this.#slots.get(link)?.run ?? [];
  }

  positionOf(link: Link): number {
    return this.runOf(link).indexOf(link);
  }

  /** Whether no other column of the slot could be the old one, if the order was kept. */
  isOnlyPlace(old: Link, fresh: Link): boolean {
    const position = this.positionOf(old);
    const isFull = !this.isLast(fresh) && this.runOf(old).length === this.runOf(fresh).length;
    const isAligned = this.areShared(old, fresh) && position === this.positionOf(fresh);
    return isAligned && (position === 0 || isFull);
  }
}
