import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { billOf } from "../cost/bill.js";
import { overBudget } from "../cost/budget.js";
import { type Diagnostic, inOrder } from "../diagnostics/diagnostic.js";
import type { Server } from "../model/model.js";
import { messageOf } from "../runtime/errors.js";
import type { Sources } from "../spec/sources.js";
import type { Project } from "../workspace/project.js";
import { bundle } from "./bundle.js";
import { Child, type Listeners } from "./child.js";
import { throwawayData } from "./data.js";
import { placeholdersFor, serverEnvironment } from "./environment.js";
import type { Problem, ServerView } from "./protocol.js";
import { render } from "./render.js";
import { problemOf, viewOf } from "./view.js";

export interface Target {
  readonly project: Project;
  readonly spec: string;
  /** Default: the spec's first. */
  readonly role?: string | undefined;
  /** As the server's own flag takes them. */
  readonly claim?: string | undefined;
}

/** One start of the server, on a copy of its own. */
export interface Run {
  readonly child: Child;
  readonly server: Server;
  readonly view: ServerView;
  /** It is as an example finds it: the data files' records, unchanged, and no role. */
  isFresh: boolean;
  stop(): Promise<void>;
}

export interface Attempt {
  readonly number: number;
  /** It is made here, and removed with the run. */
  readonly folder: string;
  readonly sources: Sources;
  readonly signal: AbortSignal;
}

export function failure(message: string, output?: string): Problem {
  return { ...problemOf({ code: "cannot-run", message }), ...(output && { output }) };
}

/** Without a run, the problems say why. */
export async function startRun(
  { project, spec, role: chosen, claim }: Target,
  { number, folder, sources, signal }: Attempt,
  listeners: Listeners,
): Promise<{ problems: Problem[]; run?: Run }> {
  const found: Diagnostic[] = [];
  const problems = (...first: Problem[]) => [...first, ...inOrder(found).map(problemOf)];
  let child: Child | undefined;
  const stop = async () => {
    await child?.stop();
    await rm(folder, { recursive: true, force: true });
  };
  try {
    const { diagnostics, draft } = await render(project, spec, sources);
    found.push(...diagnostics);
    if (!draft) return { problems: problems() };
    const { server, surface } = draft;
    // So that installing a missing package starts it again.
    for (const file of ["package.json", "node_modules/.package-lock.json"])
      sources.read(join(project.root, file), 0);

    await mkdir(folder);
    const { store, note, isFromFiles } = await throwawayData(draft, project, folder);
    const main = join(folder, "main.mjs");
    const launch = { store, placeholders: placeholdersFor(server) };
    const faults = await bundle(project, draft, launch, main, sources);
    if (faults.length > 0) {
      await stop();
      return { problems: problems(...inOrder(faults).map(problemOf)) };
    }
    signal.throwIfAborted();
    const role = chosen ?? server.roles[0];
    const flags = Object.entries({ role, claim }).flatMap(([flag, value]) =>
      value === undefined ? [] : [`--${flag}=${value}`],
    );
    const args = ["--enable-source-maps", main, ...flags];
    child = new Child({ args, cwd: project.root, env: serverEnvironment(server) }, listeners);
    const [bill] = await Promise.all([billOf(server, surface), child.start(signal)]);
    found.push(...overBudget(server, bill));
    const view = { ...(await viewOf(child.client, draft, bill, role)), run: number, data: note };
    return {
      problems: problems(),
      run: { child, server, view, isFresh: isFromFiles && role === undefined, stop },
    };
  } catch (error) {
    await stop();
    const output = child?.output;
    const cause = output ? "" : `: ${messageOf(error)}`;
    return { problems: problems(failure(`the server did not start${cause}`, output)) };
  }
}
