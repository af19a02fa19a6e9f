import { join, relative, resolve } from "node:path";
import { select } from "@clack/prompts";
import { CannotRunError, type Diagnostic, hasErrors } from "../diagnostics/diagnostic.js";
import { portablePath } from "../diagnostics/paths.js";
import type { ImportStyle } from "../emit/import-style.js";
import { shellWord } from "../emit/text.js";
import type { Server } from "../model/model.js";
import { toolsOfKind } from "../model/tools/kinds.js";
import type { Tool } from "../model/tools/tool.js";
import { sqlName } from "../runtime/explore/schema-text.js";
import { fitIntoBuild, fitIntoChecks, formatForApp, recordSettings } from "../scaffold/app/fit.js";
import { chosenLayout } from "../scaffold/app/layout.js";
import { Edits } from "../scaffold/edits.js";
import { importSource, type ImportOptions } from "../scaffold/import-source.js";
import { install } from "../scaffold/manager-commands.js";
import { addDependencies } from "../scaffold/packages.js";
import { projectFiles } from "../scaffold/project-files.js";
import { scaffold } from "../scaffold/scaffold.js";
import { setupWarnings } from "../scaffold/setup-warnings.js";
import { type Starter, starterNames } from "../scaffold/starter-names.js";
import { starters } from "../scaffold/starters.js";
import { writeFirstRecord } from "../scaffold/update/record.js";
import { Disk } from "../workspace/disk.js";
import { generate } from "../workspace/generate.js";
import { readManifest } from "../workspace/manifest.js";
import { type PackageManager, packageManagerOf } from "../workspace/package-manager.js";
import { defaultSpecs } from "../workspace/project.js";
import { mismatchForInit } from "../workspace/version-mismatch.js";
import { reportOf } from "./generate.js";
import { errorCount, print } from "./report.js";

interface Options extends ImportOptions {
  readonly from?: string | undefined;
  readonly dir: string;
  readonly out?: string | undefined;
  readonly imports?: ImportStyle | undefined;
  readonly template?: Starter | undefined;
  readonly yes: boolean;
  readonly install: boolean;
}

export async function run({
  dir,
  template,
  from,
  out,
  imports,
  yes,
  install: installs,
  ...options
}: Options): Promise<number> {
  const root = resolve(dir);
  const project = { ...chosenLayout(root, { out, imports }), named: [], allowDrop: [] };
  const manifest = readManifest(project.out);
  if ("code" in manifest) return refuse(manifest);
  const mismatch = mismatchForInit(project, manifest);
  if (mismatch) return refuse(mismatch);
  const hasSpecs = defaultSpecs(root, new Disk()).length > 0;
  // The source is read before anything is written, so that a failed import leaves no files behind.
  const source =
    from === undefined
      ? undefined
      : await importSource(from, options, { root, out: project.out, copiesData: true });
  const starter = source ?? template ?? (hasSpecs ? undefined : await chooseStarter(yes));
  const manager = packageManagerOf(root);
  const edits = new Edits();
  const scaffolded = scaffold(edits, project, manager, starter);
  edits.save();
  if (source) edits.changed.add(join(root, writeFirstRecord(root, source)));
  const generated = await generate(project, new Disk(), mismatchForInit);
  // The server's name and its packages are known only after the specs have been read.
  const server =
    generated.servers.find(({ name }) => name === (source?.server ?? template)) ??
    generated.servers[0];
  for (const [path, text] of projectFiles(
    project,
    manager,
    scaffolded,
    server?.name ?? scaffolded.name,
  ))
    edits.create(join(root, path), text);
  // The exclusions below apply to the files that are on the disk.
  edits.save();
  addDependencies(edits, { root, manager }, generated.servers, { replacesMcpgen: false });
  recordSettings(edits, project);
  if (manifest.files.length === 0) fitIntoBuild(edits, project, manager);
  const warnings = fitIntoChecks(edits, project, manager);
  edits.save();
  for (const file of edits.changed) console.log(`  wrote ${portablePath(root, file)}`);
  for (const file of edits.kept) console.log(`  kept  ${portablePath(root, file)}`);
  warn([...warnings, ...setupWarnings(project, manager, generated.servers)]);

  const diagnostics = [
    ...(source?.diagnostics ?? []),
    ...generated.diagnostics.filter(({ code }) => code !== "missing-package"),
  ];
  const report = reportOf({ ...generated, diagnostics });
  const summary = `${errorCount(diagnostics)}. Fix the spec, and run \`mcpgen init\` again.`;
  if (print("text", hasErrors(diagnostics) ? { ...report, summary } : report) !== 0) return 1;

  if (installs && !install(manager))
    throw new CannotRunError(
      `${manager.name} install failed`,
      "the project's files are in place, so run it again there",
    );
  const handlers = generated.changes.filter(({ file }) =>
    generated.servers.some((it) => it.handlers === file),
  );
  warn(formatForApp(root, manager, [...edits.changed, ...handlers.map(({ file }) => file)]));
  for (const step of source?.steps ?? []) console.log(step);
  const steps = [
    root !== process.cwd() && `cd ${shellWord(relative(process.cwd(), root))}`,
    !installs && `${manager.name} install`,
    server && callCommand(server, root, manager),
    `${manager.name} run ${scaffolded.prefix}test`,
  ];
  console.log(["", "Next:", ...steps.flatMap((step) => (step ? [`  ${step}`] : []))].join("\n"));
  return 0;
}

function refuse(diagnostic: Diagnostic): number {
  return print("text", reportOf({ diagnostics: [diagnostic], servers: [], changes: [] }));
}

function warn(warnings: readonly string[]): void {
  for (const warning of warnings) console.error(`Warning: ${warning}`);
}

/** Returns a command that calls the server, in its first role if it has any. */
function callCommand(server: Server, root: string, { exec }: PackageManager): string | undefined {
  const [role] = server.roles;
  const call = firstCall((role === undefined ? server : server.views.get(role))?.tools ?? []);
  const flag = role === undefined ? "" : ` --role ${role}`;
  return call && `${exec} mcpgen call ${shellWord(relative(root, server.file))} ${call}${flag}`;
}

/** Returns a tool and arguments that show some records. */
function firstCall(tools: readonly Tool[]): string | undefined {
  const [[search], [explore]] = [toolsOfKind(tools, "search"), toolsOfKind(tools, "explore")];
  const sql = `select * from ${sqlName(explore?.entities[0]?.plural ?? "")} limit 3`;
  return search?.name ?? (explore && `${explore.name} ${shellWord(JSON.stringify({ sql }))}`);
}

async function chooseStarter(yes: boolean): Promise<Starter> {
  if (yes || !process.stdin.isTTY || !process.stdout.isTTY) return "hr";
  const options = starterNames.map((value) => ({ value, hint: starters[value].summary }));
  const choice = await select({ message: "Which spec do you want to start from?", options });
  if (typeof choice === "symbol") throw new CannotRunError("cancelled");
  return choice;
}
