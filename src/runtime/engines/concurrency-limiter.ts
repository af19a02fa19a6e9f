/** A name for a kind of work, and how many of that kind may run at once. */
export type Quota = readonly [name: string, limit: number];

interface Ticket {
  readonly quotas: readonly Quota[];
  readonly admit: () => void;
}

/** Starts work in order of arrival, but never makes it wait behind work whose quota is used up. */
export class ConcurrencyLimiter {
  readonly #maxRunning: number;
  readonly #running = new Set<Ticket>();
  readonly #waiting = new Set<Ticket>();
  readonly #counts = new Map<string, number>();

  constructor(limit: number) {
    this.#maxRunning = limit;
  }

  get isIdle(): boolean {
    return this.#running.size === 0;
  }

  /** Returns a function that releases the slot, whether or not the work has started. */
  enter(quotas: readonly Quota[], admit: () => void): () => void {
    const ticket = { quotas, admit };
    this.#waiting.add(ticket);
    this.#tryAdmit(ticket);
    return () => {
      this.#waiting.delete(ticket);
      if (!this.#running.delete(ticket)) return;
      this.#adjustCounts(ticket, -1);
      for (const next of this.#waiting) {
        if (this.#running.size >= this.#maxRunning) return;
        this.#tryAdmit(next);
      }
    };
  }

  #tryAdmit(ticket: Ticket): void {
    const isFull = ([name, limit]: Quota) => (this.#counts.get(name) ?? 0) >= limit;
    if (this.#running.size >= this.#maxRunning || ticket.quotas.some(isFull)) return;
    this.#waiting.delete(ticket);
    this.#running.add(ticket);
    this.#adjustCounts(ticket, 1);
    ticket.admit();
  }

  #adjustCounts({ quotas }: Ticket, delta: number): void {
    for (const [name] of quotas) {
      const count = (this.#counts.get(name) ?? 0) + delta;
      if (count > 0) this.#counts.set(name, count);
      else this.#counts.delete(name);
    }
  }
}
