import { code, type Diagnostic, hasErrors } from "../diagnostics/diagnostic.js";
import { positionOf } from "../diagnostics/print.js";
import { mergeByOrigin } from "../diff/origins.js";
import { markdownCell } from "../runtime/text/markdown.js";
import { formatCount } from "../runtime/text/wording.js";
import { baseOf } from "../workspace/base.js";
import { compile } from "../workspace/compile.js";
import { diff, type ClassifiedChange, type ServerDiff } from "../workspace/diff.js";
import { Disk } from "../workspace/disk.js";
import { locate } from "../workspace/project.js";
import { diffMarkdown, diffText } from "./diff-text.js";
import type { Format, ProjectOptions } from "./options.js";
import { print, printErrors } from "./report.js";

interface Options extends Omit<ProjectOptions, "format"> {
  readonly against: string;
  readonly format: Format | "markdown";
}

export async function run({ against, format, ...options }: Options): Promise<number> {
  const [cwd, disk] = [process.cwd(), new Disk()];
  const project = locate({ ...options, cwd });
  const { diagnostics: own, surfaces } = await compile(project, disk);
  const plain = format === "markdown" ? "text" : format;
  if (hasErrors(own)) return printErrors(own, plain);

  const base = baseOf(against, project, [...surfaces.keys()], disk);
  const { servers, unusedIgnores } = diff(surfaces, base, project.named.length === 0);
  const reported =
    format === "json"
      ? servers
      : servers.map((it) => ({ ...it, changes: mergeByOrigin(it.changes) }));
  const unaccepted = reported
    .flatMap(({ changes }) => changes)
    .filter((it) => it.accepted === undefined);
  const breaking = unaccepted.filter(({ impact }) => impact === "breaking");
  const [first] = breaking;
  const verdict = `${first ? formatCount(breaking.length, "breaking change") : "No breaking change"} against ${against}`;
  const advice = first
    ? [`To accept one, add to lint.ignore: \`{ rule: ${first.rule}, at: ${first.at}, reason: … }\``]
    : [];
  const text =
    format === "markdown"
      ? [`### ${markdownCell(verdict)}`, ...reported.map(diffMarkdown), ...advice]
      : [...reported.map((it) => diffText(it, cwd)), [`${verdict}.`, ...advice].join(" ")];
  // The JSON and GitHub formats attach each finding to its line. The text format already lists
  // them.
  const annotations = [
    ...unaccepted
      .filter(
        ({ impact, rule }) =>
          rule !== "data-loss" && (impact === "breaking" || impact === "behavioural"),
      )
      .map(asDiagnostic),
    ...servers.flatMap(({ losses, changes }) =>
      losses.map((loss) => ({
        ...loss,
        isTolerated: changes.some(
          ({ rule, at, accepted }) =>
            rule === "data-loss" && at === loss.at && accepted !== undefined,
        ),
      })),
    ),
  ];
  print(plain, {
    diagnostics: [...(plain === "text" ? [] : annotations), ...unusedIgnores],
    details: { against, servers: servers.map((it) => asData(it, cwd)) },
  });
  if (format !== "json") console.log(text.join("\n\n"));
  return Number(breaking.length > 0);
}

function asDiagnostic({ rule, at, message, location }: ClassifiedChange): Diagnostic {
  return { code: rule, message: `${code(at)}: ${message}`, at, ...(location && { location }) };
}

function asData({ changes, losses, ...rest }: ServerDiff, base: string): object {
  return {
    ...rest,
    changes: changes.map(({ location, ...change }) => ({
      ...change,
      ...(location && positionOf(location, base)),
    })),
    losses: losses.map(({ message }) => message),
  };
}
