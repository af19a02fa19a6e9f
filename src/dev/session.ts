import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CannotRunError } from "../diagnostics/diagnostic.js";
import { portablePath } from "../diagnostics/paths.js";
import { messageOf } from "../runtime/common/errors.js";
import { Disk } from "../workspace/disk.js";
import { pollMs, settleMs } from "../workspace/watch.js";
import { type Build, buildServer, remove } from "./build.js";
import { CleanupGuard } from "./cleanup-guard.js";
import type { Event, Problem, State } from "./protocol.js";
import { Questions } from "./questions.js";
import { failure, type Run, type Started, startRun, type Target } from "./run.js";
import { Subscriptions } from "./subscriptions.js";
import { Traffic } from "./traffic.js";
import { problemOf } from "./view.js";

/** Keeps a server running on the latest version of the files that has no errors. */
export class Session {
  readonly traffic = new Traffic((event) => this.#emit(event));
  readonly questions = new Questions(() => this.#changed());
  readonly subscriptions = new Subscriptions(() => this.#changed());
  readonly cleanup = new CleanupGuard();
  readonly #target: Target;
  readonly #listeners = new Set<(event: Event) => void>();
  readonly #watching: Promise<void>;
  /** This is aborted when the files change, or when a restart or close is requested. */
  #round = new AbortController();
  #run: Run | undefined;
  #problems: readonly Problem[] = [];
  #status = { isLoading: true, isStale: false, hasStopped: false };
  #mustReset = false;
  #isClosed = false;

  constructor(target: Target) {
    this.#target = target;
    this.#watching = this.#watchLoop();
  }

  get state(): State {
    return {
      ...this.#status,
      spec: portablePath(process.cwd(), this.#target.spec),
      exitReason: this.#run?.child.isStopRequested
        ? undefined
        : this.#run?.child.process.exitReason,
      problems: this.#problems,
      server: this.#run?.view,
      subscriptions: this.subscriptions.uris,
      notices: this.subscriptions.notices,
      questions: this.questions.open,
    };
  }

  get run(): Run {
    if (this.#run && !this.#status.hasStopped) return this.#run;
    throw new CannotRunError("The server is not running.");
  }

  /**
   * Sends the listener the current state and then each change. Returns a function that unsubscribes
   * it.
   */
  listen(listener: (event: Event) => void): () => void {
    listener({ state: this.state });
    listener({ traffic: this.traffic.messages, isAll: true });
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /**
   * Restarts on a new copy of the data. If the files have an error, the last good build is started.
   */
  restart(): void {
    this.#mustReset = true;
    this.#changed({ isLoading: true });
    this.#round.abort();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#listeners.clear();
    this.#round.abort();
    await this.#watching;
    await this.#run?.stop();
    await this.cleanup.close();
  }

  async #watchLoop(): Promise<void> {
    for (let number = 1; !this.#isClosed; number++) {
      const [disk, round] = [new Disk(), new AbortController()];
      this.#round = round;
      // Polling also runs during startup, because a handler may keep the server from ever starting.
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
    const folder = join(this.cleanup.folder, String(number));
    const old = this.#run;
    const fresh = await this.#buildAndStart(folder, number, sources, signal).catch(
      (error: unknown): Started => ({
        problems: [failure(`the server did not start: ${messageOf(error)}`)],
      }),
    );
    const isResetting = old !== undefined && !fresh.run && this.#mustReset && !signal.aborted;
    const restarted = isResetting ? await this.#start(old.build, number, signal) : undefined;
    const run = fresh.run ?? restarted?.run;
    if (run && !signal.aborted) await this.subscriptions.moveTo(run.child.client);
    if (signal.aborted) await run?.stop();
    if (signal.aborted || !fresh.run) await remove(folder);
    if (signal.aborted) return;

    this.#mustReset = false;
    this.#problems = [...(restarted && !run ? restarted.problems : []), ...fresh.problems];
    this.#run = run ?? old;
    this.#changed({
      isLoading: false,
      isStale: old !== undefined && !fresh.run,
      // A server that could not be reset must not keep serving the writes that the reset was meant
      // to undo.
      hasStopped: !run && (isResetting || this.#status.hasStopped),
    });
    if (run) void run.child.process.ended.then(() => this.#handleExit(run));
    if (run || isResetting) await old?.stop();
    if (fresh.run && old) await remove(old.build.folder);
  }

  async #buildAndStart(
    folder: string,
    number: number,
    sources: Disk,
    signal: AbortSignal,
  ): Promise<Started> {
    const { project, spec } = this.#target;
    const { diagnostics, build } = await buildServer(project, spec, folder, sources);
    const started = build && (await this.#start(build, number, signal));
    return { ...started, problems: [...(started?.problems ?? []), ...diagnostics.map(problemOf)] };
  }

  #start(build: Build, number: number, signal: AbortSignal): Promise<Started> {
    return startRun(
      build,
      this.#target,
      { number, cleanup: this.cleanup, signal },
      {
        traffic: this.traffic,
        confirm: (question, withdrawn) => this.questions.ask(question, withdrawn),
        updated: (uri) => void this.subscriptions.handleUpdate(uri, this.#run?.child.client),
      },
    );
  }

  #handleExit(run: Run): void {
    if (this.#run !== run || run.child.isStopRequested) return;
    // The last log lines may be unrelated, so they are not presented as the cause.
    const problem = problemOf({
      code: "cannot-run",
      message: `the server has stopped: it ${run.child.process.exitReason}`,
      hint: "what it logged is under Traffic",
    });
    this.#problems = [problem, ...this.#problems];
    this.#changed({ hasStopped: true });
  }

  #changed(status: Partial<Pick<State, "isLoading" | "isStale" | "hasStopped">> = {}): void {
    this.#status = { ...this.#status, ...status };
    this.#emit({ state: this.state });
  }

  #emit(event: Event): void {
    for (const listener of this.#listeners) listener(event);
  }
}
