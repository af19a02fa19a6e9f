import { existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { fixture, Project, run } from "./support/project.js";
import { serve, tsx } from "./support/server.js";

const pages = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync("docs").map((name) => `docs/${name}`),
];

function blocks(page, language) {
  return [...fixture(page).matchAll(/^```(\w*)\n(.*?)^```$/gms)]
    .filter(([, it]) => it === language)
    .map(([, , text]) => text);
}

test("the tutorial's commands print what it says", async () => {
  const page = "docs/tutorial.md";
  const project = new Project({
    "specs/library.yaml": blocks(page, "yaml")[0],
    "specs/books.csv": blocks(page, "csv")[0],
  });
  const steps = blocks(page, "console")[0].split("$ npx mcpgen ").slice(1);
  expect(steps).toHaveLength(4);
  for (const step of steps) {
    const [command, ...printed] = step.split("\n");
    const args = command
      .replace(" | cat", "")
      .match(/'[^']*'|\S+/g)
      .map((word) => word.replaceAll("'", ""));
    expect((await project.mcpgen(args)).output).toContain(printed.join("\n"));
  }
});

test("the README's spec generates, and the manual's use of the store compiles and runs", async () => {
  const project = await new Project({
    "specs/hr.yaml": blocks("README.md", "yaml")[0],
    "specs/data/employees.csv": fixture("specs/data/employees.csv"),
  }).generate();
  rmSync(project.path("specs/migrations"), { recursive: true });
  project.write({
    "specs/hr.yaml": fixture("specs/hr.yaml"),
    "specs/app.ts": `${blocks("docs/extending.md", "ts")[1].replace("./generated", "../generated")}console.log(items.map(({ age }) => age).join());`,
  });
  expect(await (await project.generate()).typecheck()).toMatchObject({ status: 0 });
  expect(
    await run(process.execPath, ["--import", tsx, "specs/app.ts"], { cwd: project.root }),
  ).toMatchObject({ output: "43,36,31\n" });
});

test("the manual's custom tool and hook compile and work", async () => {
  const page = "docs/extending.md";
  const project = await new Project({
    "specs/hr.yaml": fixture("specs/hr.yaml") + blocks(page, "yaml")[0].replace("tools:\n", ""),
    "specs/hr.handlers.ts": blocks(page, "ts")[0],
    "specs/data/employees.csv": fixture("specs/data/employees.csv"),
  }).generate();
  expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
  const hr = await serve(project, "hr");
  expect(await hr.call("give_raise", { position: "Менеджер", percent: 10 })).toEqual({ raised: 1 });
  expect(await hr.failure("update_salary", { employee_id: 2, salary: 65_999 })).toBe(
    "forbidden: A salary cannot be lowered.",
  );
});

test("the manual's resources and prompt fit the travel example", async () => {
  const spec = fixture("specs/travel.yaml").replace(
    /^resources:.*/ms,
    blocks("docs/resources-and-prompts.md", "yaml").join(""),
  );
  const data = ["hotels", "weather"]
    .map((name) => `specs/data/${name}.json`)
    .map((path) => [path, fixture(path)]);
  const project = await new Project({
    "specs/travel.yaml": spec,
    "specs/bangkok.md": "Temples.",
    ...Object.fromEntries(data),
  }).generate();
  const messages = await (
    await serve(project, "travel")
  ).prompt("review_stay", { city: "New York", hotel_id: "harbor-loft" });
  expect(messages).toMatchObject([
    { content: { resource: { uri: "hotel://New%20York/harbor-loft" } } },
    { content: { text: "Write a dry review of this hotel." } },
  ]);
});

test("the tour quotes the generated tool", () => {
  const file = fixture("generated/hr/tools/update-salary.ts");
  for (const part of blocks("docs/generated-code.md", "ts")[0].split("  …\n"))
    expect(file).toContain(part);
});

test("every link leads to a page and a heading", () => {
  const anchors = (page) =>
    [...fixture(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const links = pages.flatMap((page) =>
    [...fixture(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(10);
  expect(
    links.filter(
      ({ target, anchor }) => !existsSync(target) || (anchor && !anchors(target).includes(anchor)),
    ),
  ).toEqual([]);
});
