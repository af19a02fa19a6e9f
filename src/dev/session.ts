import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CannotRun } from "../diagnostics/diagnostic.js";
import { portablePath } from "../diagnostics/paths.js";
import { Disk } from "../workspace/disk.js";
import { pollMs, settleMs } from "../workspace/watch.js";
import type { Event, Problem, State } from "./protocol.js";
import { Questions } from "./questions.js";
import { failure, type Run, startRun, type Target } from "./run.js";
import { Subscriptions } from "./subscriptions.js";
import { Traffic } from "./traffic.js";

/** Keeps a server running that is as new as its files allow. */
export class Session {
  readonly traffic = new Traffic((event) => this.#tell(event));
  readonly questions = new Questions(() => this.#changed());
  readonly subscriptions = new Subscriptions(() => this.#changed());
  readonly #target: Target;
  readonly #folder = mkdtempSync(join(tmpdir(), "mcpgen-dev-"));
  readonly #listeners = new Set<(event: Event) => void>();
  readonly #following: Promise<void>;
  /** Aborted when the files, as they were read, no longer count. */
  #round = new AbortController();
  #run: Run | undefined;
  #problems: readonly Problem[] = [];
  #status = { isLoading: true, isStale: false, hasStopped: false };
  #isClosed = false;

  constructor(target: Target) {
    this.#target = target;
    process.on("exit", this.#removeFolder);
    this.#following = this.#follow();
  }

  get state(): State {
    return {
      ...this.#status,
      spec: portablePath(process.cwd(), this.#target.spec),
      problems: this.#problems,
      server: this.#run?.view,
      subscriptions: this.subscriptions.uris,
      notices: this.subscriptions.notices,
      questions: this.questions.open,
    };
  }

  get run(): Run {
    if (this.#run && !this.#status.hasStopped) return this.#run;
    throw new CannotRun("The server is not running.");
  }

  /** Tells it how things stand, and then of each change. Returns the function that ends that. */
  listen(listener: (event: Event) => void): () => void {
    listener({ state: this.state });
    listener({ traffic: this.traffic.messages, isAll: true });
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** With a new copy of the data. */
  restart(): void {
    this.#round.abort();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#listeners.clear();
    this.#round.abort();
    await this.#following;
    await this.#run?.stop();
    this.#removeFolder();
    process.off("exit", this.#removeFolder);
  }

  readonly #removeFolder = () => rmSync(this.#folder, { recursive: true, force: true });

  async #follow(): Promise<void> {
    for (let number = 1; !this.#isClosed; number++) {
      const [disk, round] = [new Disk(), new AbortController()];
      this.#round = round;
      // It polls during the start too, which a handler may never let finish.
      const poll = setInterval(() => disk.hasChanged() && round.abort(), pollMs);
      await this.#load(number, disk, round.signal);
      if (!round.signal.aborted)
        await new Promise((resolve) => round.signal.addEventListener("abort", resolve));
      clearInterval(poll);
      await sleep(settleMs);
    }
  }

  async #load(number: number, sources: Disk, signal: AbortSignal): Promise<void> {
    this.#changed({ isLoading: true });
    const { problems, run } = await startRun(
      this.#target,
      { number, folder: join(this.#folder, String(number)), sources, signal },
      {
        traffic: this.traffic,
        confirm: (question, asked) => this.questions.ask(question, asked),
        updated: (uri) => void this.subscriptions.notified(uri, this.#run?.child.client),
      },
    );
    if (signal.aborted) return run?.stop();
    this.#problems = problems;
    if (!run) return this.#changed({ isLoading: false, isStale: this.#run !== undefined });
    await this.subscriptions.moveTo(run.child.client);
    const old = this.#run;
    this.#run = run;
    this.#changed({ isLoading: false, isStale: false, hasStopped: false });
    void run.child.ended.then(() => {
      if (this.#run !== run) return;
      this.#problems = [failure("the server has stopped", run.child.output), ...this.#problems];
      this.#changed({ hasStopped: true });
    });
    await old?.stop();
  }

  #changed(status: Partial<Pick<State, "isLoading" | "isStale" | "hasStopped">> = {}): void {
    this.#status = { ...this.#status, ...status };
    this.#tell({ state: this.state });
  }

  #tell(event: Event): void {
    for (const listener of this.#listeners) listener(event);
  }
}
