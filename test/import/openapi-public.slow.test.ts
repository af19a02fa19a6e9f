import { expect, test } from "vitest";
import { importOpenApi } from "../../src/import/openapi/openapi.js";
import { compile } from "../support/compile.js";
import { importInto } from "../support/import.js";
import { outsideData } from "../support/outside-data.js";
import { Project } from "../support/project.js";
import { expectSound } from "./works.js";

test.for([
  ["petstore", 19],
  ["pokeapi", 100],
])(
  "%s imports, generates, compiles and passes its contract tests with no edit",
  { timeout: 600_000 },
  async ([name, tools], { skip }) => {
    const { file, isSkipped } = outsideData(`openapi/${name}.yaml`);
    skip(isSkipped);
    const project = new Project();
    const { spec, yaml } = await importInto(project, importOpenApi, file, { write: true });
    expect(Object.keys(spec.tools)).toHaveLength(tools);
    expect((await compile(yaml)).findings).toEqual([]);
    await project.generate();
    await expectSound(project, 2 * tools);
  },
);
