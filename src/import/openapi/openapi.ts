import { basename } from "node:path";
import { CannotRun, code } from "../../diagnostics/diagnostic.js";
import { maxListedTools } from "../../model/limits.js";
import { counted } from "../../runtime/text/wording.js";
import type { Draft, ImportRequest } from "../draft.js";
import { Names } from "../names.js";
import { printDraft } from "../print.js";
import { selected } from "../selection.js";
import { apisOf } from "./apis.js";
import { Files } from "./document.js";
import { type Note, Omissions, someOf } from "./omissions.js";
import { type Operation, operationsOf } from "./operations.js";
import { Part } from "./part.js";
import { brief } from "./prose.js";
import { Schemas } from "./schemas.js";
import { waysOf } from "./security.js";
import { serverOf } from "./servers.js";
import { type Detail, obstacleTo, toolOf } from "./tool.js";

/** Below the limit on a spec, so that there is room to edit it. */
const largestDraft = 950_000;

/** The first that fits is used. */
const details: (Detail & { readonly loss?: string })[] = [
  { longestDescription: 320, longestFieldDescription: 200, outputDepth: 3 },
  {
    longestDescription: 200,
    longestFieldDescription: 100,
    outputDepth: 0,
    loss: "To fit in 1 MB, the spec has no `output` and shorter descriptions; import fewer operations with --only to get them.",
  },
];

export async function importOpenApi(request: ImportRequest): Promise<Draft> {
  const root = rootOf(request);
  const [schemas, omissions] = [new Schemas(), new Omissions()];
  const all = operationsOf(root, omissions);
  if (all.length === 0) throw new CannotRun(`${code(basename(request.source))} has no operations`);
  const chosen = selected(all, request.selection, "tag, operation or path", (it) => [
    ...it.tags,
    it.id ?? it.name,
    it.name,
    it.path,
  ]);
  for (const { name } of chosen.filter((it) => it.writesByName))
    omissions.add("Operations that use GET count as writing where their names say so", name);
  const wanted = chosen.filter((it) => request.write || !it.writes);
  const operations = wanted.filter((it) => {
    const obstacle = obstacleTo(it, schemas);
    if (obstacle) omissions.add(obstacle, `${it.method} ${it.path}`);
    return !obstacle;
  });
  const writers = chosen.length - wanted.length;
  const left = [
    ...(writers > 0
      ? [
          `Left out ${counted(writers, "operation")} that may write; --write adds ${writers === 1 ? "it" : "them"}.`,
        ]
      : []),
    ...omissions.sentences,
  ];
  if (operations.length === 0)
    throw new CannotRun("no operation is left to import", left.join(" ") || undefined);

  for (const { loss, ...detail } of details) {
    const draft = draftOf(request.name, root, operations, schemas, detail);
    if (Buffer.byteLength(printDraft(request.name, draft)) <= largestDraft)
      return { ...draft, omissions: [...left, ...(loss ? [loss] : []), ...draft.omissions] };
  }
  const tags = [...new Set(operations.flatMap((it) => it.tags))].map(code);
  throw new CannotRun(
    `${counted(operations.length, "operation")} do not fit in a spec, which holds at most 1 MB`,
    `choose some with --only, by ${tags.length > 0 ? `tag (${someOf(tags, 12)})` : "operation id"} or by path, in which * stands for any text`,
  );
}

function rootOf({ source, sources }: ImportRequest): Part {
  const files = new Files(sources);
  const root = new Part(files.read(source), source, files);
  const [file, version] = [
    code(basename(source)),
    root.at("openapi").text ?? root.at("swagger").text,
  ];
  if (version === undefined)
    throw new CannotRun(
      `${file} is not an OpenAPI document: it has no \`openapi\` or \`swagger\` version`,
    );
  if (!/^(?:2(?:\.0)?|3(?:\.[0-2](?:\..*)?)?)$/.test(version))
    throw new CannotRun(`${file} is OpenAPI ${code(version)}, and mcpgen reads 2.0 to 3.2`);
  return root;
}

function draftOf(
  name: string,
  root: Part,
  operations: readonly Operation[],
  schemas: Schemas,
  detail: Detail,
): Draft {
  const omissions = new Omissions();
  const users = operations.map((operation) => {
    const note: Note = (what, path) =>
      omissions.add(what, path ? `${operation.name}.${path}` : operation.name);
    return { operation, note, server: serverOf(operation), ways: waysOf(operation, note) };
  });
  const apis = apisOf(name, users);
  const tools = users.flatMap((user) => {
    const { operation, note } = user;
    return apis
      .filter((api) => api.users.has(user))
      .map((api) => [
        operation.name,
        toolOf(operation, { api, namesApi: apis.length > 1, detail, schemas, note }),
      ]);
  });
  const info = root.at("info").resolved;
  return {
    spec: {
      title: brief(info.at("title").text, 100),
      description: brief(info.at("summary").text ?? info.at("description").text, 160),
      discovery: operations.length > maxListedTools ? "on_demand" : undefined,
      apis: Object.fromEntries(apis.map((api) => [api.name, api.section])),
      toolsets: toolsetsOf(operations),
      tools: Object.fromEntries(tools),
    },
    omissions: omissions.sentences,
    steps: [...new Set(apis.flatMap((api) => api.steps))],
  };
}

/** None where one would hold every tool. */
function toolsetsOf(operations: readonly Operation[]): object | undefined {
  const names = new Names("tag");
  const sets = [...new Set(operations.flatMap((it) => it.tags))].map((tag) => {
    const tools = operations.filter((it) => it.tags.includes(tag)).map((it) => it.name);
    return [names.claim(tag), tools] as const;
  });
  return sets.some(([, tools]) => tools.length < operations.length)
    ? Object.fromEntries(sets)
    : undefined;
}
