import { CannotRunError, hasErrors } from "../diagnostics/diagnostic.js";
import { strictObstacle } from "../hosts/export/strict.js";
import { listedTools, strictOpenaiTool, toolFormats } from "../hosts/export/tools.js";
import type { ApiName } from "../hosts/names.js";
import { compile } from "../workspace/compile.js";
import { Disk } from "../workspace/disk.js";
import { locate } from "../workspace/project.js";
import { printErrors } from "./report.js";
import { requireOneServer, type SpecOptions, specsOf } from "./select-server.js";

interface Options extends SpecOptions {
  readonly api: ApiName;
  readonly strict: boolean;
  readonly role?: string | undefined;
}

export async function run({ api, strict, role, ...options }: Options): Promise<number> {
  if (strict && api !== "openai") throw new CannotRunError("`--strict` works only with openai");
  const project = locate({ cwd: process.cwd(), specs: specsOf(options), out: options.out });
  const { diagnostics, surfaces } = await compile(project, new Disk());
  if (hasErrors(diagnostics)) return printErrors(diagnostics);
  const [, surface] = requireOneServer([...surfaces], ([server]) => server);
  const tools = listedTools(surface, role);
  for (const { name, inputSchema } of strict ? tools : []) {
    const obstacle = strictObstacle(inputSchema);
    if (obstacle) console.error(`Warning: ${name} is not strict, because it has ${obstacle}.`);
  }
  const format = strict ? strictOpenaiTool : toolFormats[api];
  console.log(JSON.stringify(tools.map(format), undefined, 2));
  return 0;
}
