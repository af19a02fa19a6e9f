import type { Question } from "./protocol.js";

/** The confirmations that are waiting for the user's answer. */
export class Questions {
  readonly #waiting = new Map<number, { message: string; settle: (isYes: boolean) => void }>();
  readonly #changed: () => void;
  #count = 0;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  get open(): Question[] {
    return [...this.#waiting].map(([id, { message }]) => ({ id, message }));
  }

  /** A question that is withdrawn counts as declined. */
  ask(message: string, withdrawn: AbortSignal): Promise<boolean> {
    const id = ++this.#count;
    withdrawn.addEventListener("abort", () => this.answer(id, false));
    return new Promise((settle) => {
      this.#waiting.set(id, { message, settle });
      this.#changed();
    });
  }

  answer(id: number, isYes: boolean): void {
    this.#waiting.get(id)?.settle(isYes);
    if (this.#waiting.delete(id)) this.#changed();
  }
}
