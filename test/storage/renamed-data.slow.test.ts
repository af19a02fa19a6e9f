import { expect, test } from "vitest";
import { withFields } from "../support/compile.js";
import { Project } from "../support/project.js";
import { open } from "../support/server.js";

const projectOf = (storage, fields, data, name = "items.json") =>
  new Project({
    "specs/s.yaml": withFields(fields, `    data: ${name}\n    tools: [get]\nstorage: ${storage}`),
    [`specs/${name}`]: data,
  });

async function recordsOf(project, options) {
  const { backend } = await open(await project.generate(), "s", options);
  return (await backend.store.items.search()).items;
}

const moved = `notes: string?
private_notes: { type: string?, hidden: true, renamedFrom: notes }
status: { enum: [canceled], renamedValues: { cancelled: canceled } }
box: { fields: { width: { type: integer, renamedFrom: size } } }`;

test.for([
  ["memory", "items.json", '[{ "notes": "secret", "status": "cancelled", "box": { "size": 2 } }]'],
  ["sqlite", "items.csv", "Notes,status,box.size\nsecret,cancelled,2\n"],
])(
  "%s is filled from a file with the old names as a migration would leave it",
  async ([storage, name, data]) => {
    expect(await recordsOf(projectOf(storage, moved, data, name), { storage })).toEqual([
      { id: 1, private_notes: "secret", status: "canceled", box: { width: 2 } },
    ]);
  },
);

test.for([
  [
    "notes: string?\nsecret: { type: string?, renamedFrom: notes }",
    "give `secret` `column: notes`",
  ],
  ["title: { type: string?, renamedFrom: notes }", "give `title` `column: notes`"],
  [
    "notes: { type: string?, renamedFrom: b }\nb: { type: string?, renamedFrom: notes }",
    "give `b` `column: notes`",
  ],
  ["notes: { enum: [b], renamedValues: { a: b } }", "`a` cannot be renamed in the data file"],
  [
    "notes: { enum: [a, b], renamedValues: { a: b, b: a } }",
    "`a` cannot be renamed in the data file",
  ],
])("file storage refuses %j over a file with the old name", async ([fields, message]) => {
  await expect(projectOf("file", fields, '[{ "id": 1, "notes": "a" }]').generate()).rejects.toThrow(
    message,
  );
});

test("file storage moves values once the field names their property", async () => {
  const fields =
    "notes: { type: string?, column: public }\nsecret: { type: string?, renamedFrom: notes, column: notes }";
  const project = projectOf("file", fields, '[{ "id": 1, "notes": "a" }]');
  expect(await recordsOf(project, { storage: "file" })).toEqual([{ id: 1, secret: "a" }]);
});

test.for(["file", "memory"])(
  "%s storage refuses a reference to another entity while the file has its values",
  async (storage) => {
    const project = await new Project({
      "specs/s.yaml": `mcpgen: 1
name: s
storage: ${storage}
entities:
  team: { data: teams.json, fields: { name: string } }
  project: { data: projects.json, fields: { name: string } }
  task: { data: tasks.json, fields: { owner: { ref: team, optional: true } } }`,
      "specs/teams.json": '[{ "id": 1, "name": "T" }]',
      "specs/projects.json": '[{ "id": 1, "name": "P" }]',
      "specs/tasks.json": '[{ "id": 1, "owner": 1 }]',
    }).generate();
    project.replace("specs/s.yaml", "ref: team", "ref: project");
    await expect(project.generate()).rejects.toThrow("`task.owner` refers to another entity now");
    project.write({ "specs/tasks.json": '[{ "id": 1 }]' });
    await project.generate();
  },
);
