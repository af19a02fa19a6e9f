import { openBrowser } from "../dev/browser.js";
import type { State } from "../dev/protocol.js";
import { openWorkbench } from "../dev/workbench.js";
import { CannotRunError } from "../diagnostics/diagnostic.js";
import { printable } from "../diagnostics/frame.js";
import { formatCount } from "../runtime/text/wording.js";
import { locate } from "../workspace/project.js";

interface Options {
  readonly spec?: string | undefined;
  readonly out?: string | undefined;
  readonly port?: string | undefined;
  readonly role?: string | undefined;
  readonly claim?: string | undefined;
  readonly open: boolean;
}

export async function run({ spec, out, port, role, claim, open }: Options): Promise<number> {
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65_536))
    throw new CannotRunError(`--port takes a number from 0 to 65535, not "${port}"`);
  const project = locate({ cwd: process.cwd(), specs: spec === undefined ? [] : [spec], out });
  const signalled = new Promise((resolve) =>
    ["SIGINT", "SIGTERM", "SIGHUP"].forEach((signal) => process.on(signal, resolve)),
  );
  const workbench = await openWorkbench(project, {
    role,
    claim,
    port: port === undefined ? port : Number(port),
  });
  console.log(`The workbench is at ${workbench.url}\nPress Ctrl+C to stop it.`);
  if (open && process.stdout.isTTY) openBrowser(workbench.url, workbench.session.cleanup.folder);
  let reported: State["problems"] | undefined;
  workbench.session.listen((event) => {
    if (!("state" in event) || event.state.isLoading || event.state.problems === reported) return;
    reported = event.state.problems;
    console.log(printable(summaryOf(event.state)));
  });
  await signalled;
  await workbench.close();
  return 0;
}

function summaryOf({ server, problems, isStale, hasStopped }: State): string {
  const errors = problems
    .filter(({ severity }) => severity === "error")
    .map(({ places: [place], message, hint, output }) =>
      [place && `${place.label}: `, message, hint && `; ${hint}`, output && `\n${output}`].join(""),
    );
  if (!server || hasStopped) return [...errors, "No server is running."].join("\n");
  const status = isStale
    ? "The last good server is still running."
    : `Started ${server.name} (${formatCount(server.tools.length, "tool")}). ${server.data}`;
  return [...errors, status].join("\n");
}
