/** A name for a kind of work, and how many of that kind may run at once. */
export type Quota = readonly [name: string, most: number];

interface Ticket {
  readonly quotas: readonly Quota[];
  readonly admit: () => void;
}

/** Starts work in the order of its arrival, except that none waits behind work whose quota is used up. */
export class Admission {
  readonly #most: number;
  readonly #running = new Set<Ticket>();
  readonly #waiting = new Set<Ticket>();
  readonly #counts = new Map<string, number>();

  constructor(most: number) {
    this.#most = most;
  }

  get isIdle(): boolean {
    return this.#running.size === 0;
  }

  /** Returns the function that gives the place up, whether the work has started or not. */
  enter(quotas: readonly Quota[], admit: () => void): () => void {
    const ticket = { quotas, admit };
    this.#waiting.add(ticket);
    this.#try(ticket);
    return () => {
      this.#waiting.delete(ticket);
      if (!this.#running.delete(ticket)) return;
      this.#count(ticket, -1);
      for (const next of this.#waiting) {
        if (this.#running.size >= this.#most) return;
        this.#try(next);
      }
    };
  }

  #try(ticket: Ticket): void {
    const isFull = ([name, most]: Quota) => (this.#counts.get(name) ?? 0) >= most;
    if (this.#running.size >= this.#most || ticket.quotas.some(isFull)) return;
    this.#waiting.delete(ticket);
    this.#running.add(ticket);
    this.#count(ticket, 1);
    ticket.admit();
  }

  #count({ quotas }: Ticket, step: number): void {
    for (const [name] of quotas) {
      const count = (this.#counts.get(name) ?? 0) + step;
      if (count > 0) this.#counts.set(name, count);
      else this.#counts.delete(name);
    }
  }
}
