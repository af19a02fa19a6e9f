import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { importOpenApi } from "../../src/import/openapi/openapi.js";
import { importInto } from "../support/import.js";
import { examples, Project } from "../support/project.js";
import { serve } from "../support/server.js";

let [requests, reply] = [[], undefined];
const upstream = createServer(async (request, response) => {
  const { method, url, headers } = request;
  requests.push({ method, url, headers, body: (await buffer(request)).toString("latin1") });
  response.writeHead(reply ? 200 : 204, { "content-type": "application/json" }).end(reply);
});

beforeAll(async () => {
  await once(upstream.listen(0, "127.0.0.1"), "listening");
  vi.stubEnv("S_URL", `http://127.0.0.1:${upstream.address().port}/v1`);
  vi.stubEnv("S_TOKEN", "the-token");
  vi.stubEnv("S_AUTHORIZATION", "Basic bWU6cHc=");
});
afterAll(() => {
  vi.unstubAllEnvs();
  upstream.close();
});
beforeEach(() => {
  [requests, reply] = [[], undefined];
});

/** The fixture's server, and a way to call it that gives the result and the request it made. */
function served(fixture) {
  const project = new Project();
  const context = {
    async call(tool, args) {
      const result = await (await serve(project, "s")).call(tool, args);
      return { result, ...requests.at(-1) };
    },
  };
  beforeAll(async () => {
    const source = examples.path(`test/fixtures/openapi/${fixture}`);
    Object.assign(context, await importInto(project, importOpenApi, source, { write: true }));
    await project.generate();
  });
  return context;
}

describe("OpenAPI 3", () => {
  const hotel = served("hotel.yaml");

  test("parameters with odd names go upstream as they were", async () => {
    const { url, headers } = await hotel.call("list_rooms", {
      since_lt: "2026-03-02",
      since_gt: "2026-03-01",
      page_size: 5,
      top: 3,
      x_request_id: "r1",
    });
    expect(decodeURIComponent(url)).toBe(
      "/v1/rooms?since<=2026-03-02&since>=2026-03-01&page[size]=5&$top=3",
    );
    expect(headers).toMatchObject({ "x-request-id": "r1", authorization: "Bearer the-token" });
  });

  test.each([
    [{}, ""],
    [{ ids: [1, 2] }, "?ids=1,2"],
    [{ view: ["sea", "park"] }, "?view=sea&view=park"],
    [{ beds: ["twin", "king"] }, "?beds=twin|king"],
    [{ price: { low: 1, high_end: 2 } }, "?price%5Blow%5D=1&price%5Bhigh-end%5D=2"],
  ])("%j is sent as %j", async (args, query) => {
    expect((await hotel.call("list_rooms", args)).url).toBe(`/v1/rooms${query}`);
  });

  test("the path's id and the body's both arrive, and a large one stays exact", async () => {
    reply = '{"id":9007199254740993,"floor-name":"top","door_code":"1234"}';
    expect(
      await hotel.call("replace_room", { id: "a 1", body_id: "9007199254740993", state: "clean" }),
    ).toEqual({
      method: "PUT",
      url: "/v1/rooms/a%201",
      headers: expect.objectContaining({ "content-type": "application/json" }),
      body: '{"id":9007199254740993,"state":"clean"}',
      result: { id: "9007199254740993", floor_name: "top" },
    });
  });

  test("a cycle is cut with a warning, and a nullable enum takes null", async () => {
    expect(hotel.omissions).toEqual([
      "A schema contains itself, so the cycle is cut with `json`: list_rooms.adjoining and replace_room.adjoining.",
    ]);
    const args = { id: "1", body_id: 1, state: null, adjoining: '{"id":2,"adjoining":{"id":3}}' };
    const { body } = await hotel.call("replace_room", args);
    expect(body).toBe('{"id":1,"state":null,"adjoining":{"id":2,"adjoining":{"id":3}}}');
  });

  test("a wrapped list comes back as a table", async () => {
    reply = '{"data":[{"id":1,"state":"clean"},{"id":2,"state":"dirty"}]}';
    const { columns, rows } = (await hotel.call("list_rooms", {})).result;
    expect(rows.map((row) => row[columns.indexOf("state")])).toEqual(["clean", "dirty"]);
  });

  test.each([
    ["add_guests", { body: [{ full_name: "Ann" }] }, /json/, /^\[\{"full-name":"Ann"\}\]$/],
    ["pay", { amount: 5, card: { holder: "A" } }, /urlencoded/, /^amount=5&card%5Bholder%5D=A$/],
    ["put_rooms_photo", { id: "1", body: "iVBORw==" }, /^image\/png$/, /^\x89PNG$/],
    ["post_rooms_photo", { id: "1", file: "iVBORw==" }, /^multipart/, /name="file".*\x89PNG/s],
  ])("%s sends its body", async (tool, args, type, content) => {
    const { headers, body } = await hotel.call(tool, args);
    expect(headers["content-type"]).toMatch(type);
    expect(body).toMatch(content);
  });
});

describe("OpenAPI 2.0, in two files", () => {
  const library = served("split/swagger.yaml");

  test("lists follow collectionFormat, and the operation's own media type counts", async () => {
    const { url, headers } = await library.call("find_books", { years: [1, 2], tag: ["a", "b"] });
    expect(url).toBe("/v1/books?years=1,2&tag=a&tag=b");
    expect(headers.authorization).toBe("Basic bWU6cHc=");
    expect(library.yaml).toContain("default: https://library.example/api");
    expect(library.spec.tools.find_books.list).toBe(true);
  });

  test("a shared body parameter and a form are bodies", async () => {
    const book = { title: "Emma", author: { name: "Austen" } };
    expect((await library.call("add_book", book)).body).toBe(JSON.stringify(book));
    expect((await library.call("lend", { books: [1, 2], term: "week" })).body).toBe(
      "books=1,2&term=week",
    );
  });
});
