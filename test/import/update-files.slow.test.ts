import { readFileSync, renameSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { fixture } from "../support/project.js";
import { importedFile, recordFile, specFile } from "../support/update.js";
import { workbook } from "../support/workbook.js";

const csv = (header, row, count = 12) =>
  [header, ...Array.from({ length: count }, (_, at) => row(at + 1)), ""].join("\n");
const team = (at) => ["Skunkworks", "Sales"][at % 2];
const staff = csv("id,Name,team,age,city", (at) => `${at},N${at},${team(at)},${20 + at},C${at}`);

describe("a data file", () => {
  test("its columns are followed, and its types only widen", async () => {
    const it = await importedFile("staff.csv", staff);
    it.edit("age: integer", "age: { type: integer, unit: years }");
    const row = (at) =>
      `${at},N${at},${["Legal", "Sales"][at % 2]},${at === 1 ? "" : 20.5},a${at}@b.org,1`;
    it.save(csv("id,Full Name,team,age,city,x", row));
    await it.update();
    const fields = {
      id: "integer",
      name: { type: "string", column: "Full Name" },
      team: { enum: ["Legal", "Sales", "Skunkworks"] },
      age: { type: "number?", unit: "years" },
      city: "string",
      x: "integer",
    };
    expect(Object.values(it.spec.entities)[0].fields).toEqual(fields);
    it.save(csv("id,Full Name,team,age,city,x", (at) => `${at},N${at},${team(at)},30,C${at},1`));
    await it.update();
    expect(Object.values(it.spec.entities)[0].fields).toEqual(fields);
  });

  test("a removed column that moves and is renamed is hidden, as is a new secret", async () => {
    const it = await importedFile("pay.csv", "id,name,salary\n1,A,5\n", { write: true });
    it.edit(/      salary: .*\n/, "");
    it.save("gross,id,name,api_key\n5,1,A,k\n");
    await it.update();
    expect(Object.values(it.spec.entities)[0].fields).toMatchObject({
      gross: { hidden: true },
      api_key: { hidden: true },
    });
  });

  test("the record holds none of its values, and no path", async () => {
    const it = await importedFile("private/staff.csv", staff);
    expect(it.text).toContain("Skunkworks");
    expect(it.project.read(recordFile)).not.toMatch(/Skunkworks|private/);
  });

  test("a key that is no longer unique is the user's to decide", async () => {
    const it = await importedFile("parts.csv", "sku,size\na,1\nb,2\n");
    it.save("sku,size\na,1\na,2\n");
    expect(await it.refusals()).toEqual([expect.stringContaining("invalid-data")]);
  });

  test("its encoding is remembered, and a file that was moved is followed", async () => {
    const bytes = (text) => Buffer.from(text, "latin1");
    const it = await importedFile("towns.csv", bytes("id,name\n1,Århus\n"), {
      encoding: "windows-1252",
    });
    it.save(bytes("id,name,größe\n1,Århus,3\n"));
    it.location = it.project.path("towns-2.csv");
    renameSync(it.project.path("towns.csv"), it.location);
    await it.update();
    expect(it.spec.entities).toEqual({
      town: {
        data: "../towns-2.csv",
        encoding: "windows-1252",
        fields: { id: "integer", name: "string", grosse: { type: "integer", column: "größe" } },
      },
    });
  });

  test("nested fields and further lists are followed", async () => {
    const pets = (home) => [{ id: 1, kind: "cat", home }];
    const it = await importedFile(
      "zoo.json",
      JSON.stringify({ pets: pets({ town: "A", zip: "B" }) }),
    );
    it.edit("town: string", "town: { type: string, description: Where it lives. }");
    it.save(
      JSON.stringify({
        animals: pets({ town_name: "A", zip: "B", floor: 2 }),
        vets: [{ id: 1, fee: 2 }],
      }),
    );
    await it.update();
    const { pet, vet } = it.spec.entities;
    expect(pet.table).toBe("animals");
    expect(pet.fields.home.fields).toEqual({
      town: { type: "string", description: "Where it lives.", column: "town_name" },
      zip: "string",
      floor: "integer",
    });
    expect(vet.fields).toEqual({ id: "integer", fee: "integer" });
  });

  test("a workbook's sheets are followed", async () => {
    const people = (...more) => [
      ["id", "given", "family", ...more],
      [1, "A", "B", ...more.map(() => 2)],
    ];
    const rooms = [
      ["id", "floor"],
      [1, 2],
    ];
    const it = await importedFile("office.xlsx", workbook({ People: people(), Rooms: rooms }));
    it.save(
      workbook({
        Staff: people("age"),
        Desks: [
          ["id", "width"],
          [1, 2],
        ],
      }),
    );
    await it.update();
    const { entities } = it.spec;
    expect(Object.keys(entities)).toEqual(["person", "desk"]);
    expect(entities.person).toMatchObject({
      data: "../office.xlsx#Staff",
      fields: { age: "integer" },
    });
    expect(entities.desk).toEqual({
      data: "../office.xlsx#Desks",
      fields: { id: "integer", width: "integer" },
    });
  });

  test("each file of a spec is updated by itself", async () => {
    const it = await importedFile("staff.csv", staff);
    it.project.write({ "rooms.csv": "id,floor\n1,2\n" });
    it.edit(
      "entities:\n",
      "$&  room: { data: ../rooms.csv, fields: { id: integer, floor: integer } }\n",
    );
    const first = it.location;
    it.location = it.project.path("rooms.csv");
    await it.update();
    it.project.write({ "rooms.csv": "id,floor,seats\n1,2,3\n" });
    await it.update();
    expect(it.text).toContain("fields: { id: integer, floor: integer, seats: integer } }\n");
    const { text } = it;
    it.location = first;
    await it.update();
    expect(it.text).toBe(text);
  });

  test("without a record, the fields are widened to hold the values", async () => {
    const it = await importedFile("staff.csv", staff);
    rmSync(it.project.path(recordFile));
    it.save(`${staff}13,N,Legal,,C\n`);
    await it.update();
    expect(Object.values(it.spec.entities)[0].fields).toMatchObject({
      team: { enum: ["Legal", "Sales", "Skunkworks"] },
      age: "integer?",
    });
  });

  test.for([
    ["CRLF and a byte order mark", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`)],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("a spec with %s keeps its bytes", async ([, encode]) => {
    const it = await importedFile("staff.csv", "id,name\n1,A\n");
    const { text } = it;
    it.project.write({ [specFile]: encode(text) });
    it.save("id,name,age\n1,A,3\n");
    await it.update();
    expect(readFileSync(it.project.path(specFile))).toEqual(
      encode(text.replace("name: string\n", "$&      age: integer\n")),
    );
  });
});

describe("an OpenAPI document", () => {
  const parameter = (name, place = "query", more = {}) => ({
    name,
    in: place,
    required: place === "path",
    schema: { type: "string" },
    ...more,
  });
  const operation = (
    operationId,
    tag,
    parameters = [],
    properties = { id: { type: "integer" } },
  ) => ({
    get: {
      operationId,
      summary: `Does ${operationId}.`,
      tags: [tag],
      parameters,
      responses: {
        200: { content: { "application/json": { schema: { type: "object", properties } } } },
      },
    },
  });
  const document = (paths) =>
    stringify(
      {
        openapi: "3.0.0",
        info: { title: "Pets" },
        servers: [{ url: "https://pets.example" }],
        paths,
      },
      { aliasDuplicateObjects: false },
    );
  const paths = {
    "/pets": operation("listPets", "pets", [
      parameter("kind"),
      parameter("debug"),
      parameter("sort"),
    ]),
    "/pets/{id}": operation("getPet", "pets", [parameter("id", "path")]),
    "/vets": operation("listVets", "vets"),
    "/admin": operation("showAdmin", "vets"),
  };

  test("operations and parameters are followed, under the user's names", async () => {
    const it = await importedFile("api.yaml", document(paths));
    it.edit(/list_pets/g, "find_pets");
    it.edit("Does listPets.", "Finds pets.");
    it.edit(/      debug: .*\n/, "");
    it.edit(/\n  show_admin:\n(?: {4}.*\n)+/, "");
    it.edit(", show_admin", "");
    const parameters = ["pet_kind", "debug", "color"].map((name) => parameter(name));
    it.save(
      document({
        "/pets": operation("searchPets", "pets", parameters, {
          id: { type: "integer" },
          name: { type: "string" },
        }),
        "/v2/pets/{petId}": operation("getPet", "pets", [parameter("petId", "path")]),
        "/toys": operation("listToys", "pets"),
        "/v2/admin": operation("showAdmin", "vets"),
      }),
    );
    const { findings } = await it.update();
    expect(findings).toEqual([expect.stringContaining("your `description` is kept")]);
    const { tools, toolsets } = it.spec;
    expect(Object.keys(tools)).toEqual(["find_pets", "get_pet", "list_toys"]);
    expect(tools.find_pets).toEqual({
      http: "GET /pets",
      description: "Finds pets.",
      input: { kind: { type: "string?", as: "pet_kind" }, color: "string?" },
      output: { id: "integer", name: "string" },
    });
    expect(tools.get_pet).toMatchObject({
      http: "GET /v2/pets/{petId}",
      input: { id: { as: "petId" } },
    });
    expect(toolsets).toEqual({ pets: ["find_pets", "get_pet", "list_toys"] });
    expect(it.project.read(recordFile)).not.toContain("pets.example");
  });

  test("a property that may be a removed one is left out of a reply", async () => {
    const replying = (name) => ({
      "/vets": operation("listVets", "vets", [], {
        id: { type: "integer" },
        [name]: { type: "string" },
      }),
    });
    const it = await importedFile("api.yaml", document(replying("address")));
    it.edit(/      address: .*\n/, "");
    it.save(document(replying("home")));
    expect((await it.update()).findings).toEqual([
      expect.stringContaining("`list_vets.home` is left out"),
    ]);
    expect(it.spec.tools.list_vets.output).toEqual({ id: "integer" });
  });

  test("an operation that has gone is the user's to remove if they edited its tool", async () => {
    const it = await importedFile("api.yaml", document(paths));
    it.edit("Does listVets.", "Lists the vets.");
    it.save(document({ ...paths, "/vets": undefined }));
    expect(await it.refusals()).toEqual([
      expect.stringContaining("`list_vets` is gone from the source"),
    ]);
  });
});

test("a Prisma schema is followed, and a field keeps its name when its column is mapped", async () => {
  const schema = fixture("test/fixtures/prisma/blog.prisma");
  const it = await importedFile("schema.prisma", schema, { write: true, tools: "both" });
  const { text } = it;
  await it.update();
  expect(it.text).toBe(text);
  it.edit("  post:\n", "$&    description: An article.\n");
  it.save(
    `${schema.replace(/(model Post \{[^}]*?\n\s+title\s+String)/, '$1 @map("headline")').replace(/model Post \{/, "$&\n  teaser String?")}
model Banner {\n  id String @id @default(cuid())\n  text String\n}\n`,
  );
  await it.update();
  const { post, banner } = it.spec.entities;
  expect(post).toMatchObject({
    description: "An article.",
    fields: { title: { column: "headline" } },
  });
  expect(post.fields.teaser).toBeDefined();
  expect(banner).toMatchObject({ tools: "crud", fields: { id: { auto: "cuid" } } });
  expect(parse(it.project.read(recordFile)).sources.prisma.kind).toBe("prisma");
});
