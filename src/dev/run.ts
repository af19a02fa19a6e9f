import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { overBudget } from "../cost/budget.js";
import { costReportOf } from "../cost/report.js";
import type { Server } from "../model/model.js";
import { messageOf } from "../runtime/common/errors.js";
import { nodeFlags } from "../workspace/plug-n-play.js";
import type { Project } from "../workspace/project.js";
import { type Build, remove } from "./build.js";
import { callerOf, costFor } from "./caller.js";
import { Child, type Listeners } from "./child.js";
import type { CleanupGuard } from "./cleanup-guard.js";
import { throwawayData } from "./data.js";
import { type Launch, launchVariable } from "./entry.js";
import { serverEnvironment } from "./environment.js";
import type { Command } from "./process.js";
import type { Problem, ServerView } from "./protocol.js";
import { problemOf, viewOf } from "./view.js";

export interface Target {
  readonly project: Project;
  readonly spec: string;
  /** Default: the spec's first role. */
  readonly role?: string | undefined;
  /** The claims, in the format of the server's `--claim` flag. */
  readonly claim?: string | undefined;
}

/** One run of the server, on its own copy of the data. */
export interface Run {
  readonly build: Build;
  readonly child: Child;
  readonly server: Server;
  readonly view: ServerView;
  /** Whether a call may have changed the records. */
  isWritten: boolean;
  stop(): Promise<void>;
}

export interface Attempt {
  readonly number: number;
  readonly cleanup: CleanupGuard;
  readonly signal: AbortSignal;
}

/** If there is no run, the problems say why. */
export interface Started {
  readonly problems: Problem[];
  readonly run?: Run;
}

export function failure(message: string, output?: string): Problem {
  return { ...problemOf({ code: "cannot-run", message }), ...(output && { output }) };
}

export function commandOf(
  { project, draft, main }: Build,
  launch: Launch,
  flags: readonly string[],
): Command {
  return {
    args: [...nodeFlags(project.root), "--enable-source-maps", main, ...flags],
    cwd: project.root,
    env: { ...serverEnvironment(draft.server), [launchVariable]: JSON.stringify(launch) },
  };
}

export async function startRun(
  build: Build,
  target: Target,
  { number, cleanup, signal }: Attempt,
  listeners: Listeners,
): Promise<Started> {
  const { draft, project } = build;
  const { server, surface } = draft;
  const scratch = await mkdtemp(join(build.folder, "run-"));
  let child: Child | undefined;
  const stop = async () => {
    await child?.stop();
    await remove(scratch);
  };
  try {
    const { note, isFromFiles } = await throwawayData(draft, project, scratch);
    const caller = callerOf(server, target);
    signal.throwIfAborted();
    child = new Child(commandOf(build, { scratch }, caller.flags), cleanup, listeners);
    const [report] = await Promise.all([costReportOf(server, surface), child.start(signal)]);
    const offered = await viewOf(child.client, draft, await costFor(caller, draft, report), caller);
    const view = { ...offered, run: number, data: note, isFromFiles };
    return {
      problems: overBudget(server, report).map(problemOf),
      run: { build, child, server, view, isWritten: false, stop },
    };
  } catch (error) {
    const exitReason = child?.process.exitReason;
    await stop();
    const output = child?.output;
    const problem =
      exitReason === undefined
        ? failure(`the server did not start: ${messageOf(error)}`, output)
        : { ...failure("the server did not start", output), hint: `it ${exitReason}` };
    return { problems: [problem] };
  }
}
