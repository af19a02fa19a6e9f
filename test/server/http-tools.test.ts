import fc from "fast-check";
import { afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { compile, head } from "../support/compile.js";
import { eventually } from "../support/process.js";
import { fixture, Project } from "../support/project.js";
import { open, serve } from "../support/server.js";
import { upstream } from "../support/upstream.js";

const [token, key] = ["s3cret/token+value", "k3y-of-the-query"];
const moreTools = `
  filter_pets:
    http: GET /pets?view=short
    description: Filters pets.
    input:
      where: json?
      also: json?
      page_size: { type: integer?, as: "page[size]" }
      age: { optional: true, fields: { min_age: { type: integer, as: minAge } } }
  tag_pet:
    http: POST /tag
    description: Tags a pet.
    contentType: application/x-www-form-urlencoded
    input: { name: string?, labels: json }
  get_weights:
    http: GET /pets/{units}/weights
    description: Returns weights.
    input: { units: { type: string, list: true, style: label, explode: true } }
    output: { kilos: { type: number, list: true } }
`;
let project;

beforeAll(async () => {
  project = await new Project({
    "specs/pets.yaml": fixture("test/fixtures/pets.yaml") + moreTools,
  }).generate();
});
afterEach(() => vi.unstubAllEnvs());

function configure(url) {
  vi.stubEnv("PETS_URL", url);
  vi.stubEnv("PETS_TOKEN", `${token}\n`);
  vi.stubEnv("PETS_KEY", key);
}

async function pets(...replies) {
  const api = await upstream(...replies);
  configure(`${api.url}/v1/`);
  return { api, server: await serve(project, "pets") };
}

describe("the request", () => {
  test.for([
    ["list_pets", {}, "/v1/pets?view=short&"],
    [
      "list_pets",
      { ids: [1, 2], tags: ["a b", "c&d"] },
      "/v1/pets?view=short&ids=1,2&tags=a%20b&tags=c%26d&",
    ],
    [
      "list_pets",
      { kinds: ["a|b", "c"], page_size: 5 },
      "/v1/pets?view=short&kinds=a%7Cb|c&page%5Bsize%5D=5&",
    ],
    [
      "list_pets",
      { filter: { min_age: 2 }, extra: '{"a":[1]}' },
      "/v1/pets?view=short&filter%5BminAge%5D=2&extra%5Ba%5D%5B0%5D=1&",
    ],
    ["get_area", { point: [1, 2], format: "json" }, "/v1/areas/;point=1;point=2.json?"],
    ["get_pet", { id: "São Paulo/1?x#y" }, "/v1/pets/S%C3%A3o%20Paulo%2F1%3Fx%23y?"],
  ])("%s %j", async ([tool, args, url]) => {
    const { api, server } = await pets([200, { data: { items: [] } }]);
    await server.call(tool, args);
    const headers = { authorization: `Bearer ${token}`, "x-tenant": "acme" };
    expect(api.requests).toMatchObject([
      { method: "GET", url: url.concat("api_key=", key), headers, body: "" },
    ]);
    expect(api.requests[0].headers).not.toHaveProperty("x-extra");
  });

  test("a path's id and the body's both arrive, and numbers keep their digits", async () => {
    const { api, server } = await pets();
    await server.call("replace_pet", {
      id: 7,
      new_id: "9007199254740993",
      price: "12345678901234567890.10",
      toys: [{ toy_name: "ball" }],
    });
    expect(api.requests).toMatchObject([
      {
        method: "PUT",
        url: `/v1/pets/7?api_key=${key}`,
        headers: { "content-type": "application/json" },
        body: '{"id":9007199254740993,"price":12345678901234567890.10,"note":null,"toys":[{"toyName":"ball"}]}',
      },
    ]);
  });

  test("a body is JSON, a form, multipart or the bytes themselves", async () => {
    const { api, server } = await pets([204]);
    const photo = Buffer.from([0x89, 0xff, 0]);
    expect(await server.call("add_pets", { names: ["a", "b"] })).toEqual({ result: "done" });
    await server.call("rename_pet", { name: "Ёж & co", tags: ["a", "b"] });
    await server.call("add_photo", { caption: "Rex", photo: photo.toString("base64") });
    await server.call("put_photo", { photo: photo.toString("base64") });
    const [list, form, multipart, raw] = api.requests;
    expect(list.body).toBe('["a","b"]');
    expect([...new URLSearchParams(form.body)]).toEqual([
      ["name", "Ёж & co"],
      ["tags", "a"],
      ["tags", "b"],
    ]);
    const parts = await new Response(multipart.bytes, { headers: multipart.headers }).formData();
    expect([parts.get("caption"), Buffer.from(await parts.get("photo").arrayBuffer())]).toEqual([
      "Rex",
      photo,
    ]);
    expect(raw).toMatchObject({ bytes: photo, headers: { "content-type": "image/png" } });
  });

  test("a free-form object is spread, and an object inside it keeps its name", async () => {
    const { api, server } = await pets();
    await server.call("filter_pets", {
      where: { kind: ["a", "b"], "page[number]": 2, owner: { view: 1 } },
    });
    expect(decodeURIComponent(api.requests[0].url)).toBe(
      `/v1/pets?view=short&kind=a&kind=b&page[number]=2&owner={"view":1}&api_key=${key}`,
    );
  });

  test("its keys replace no other parameter, given or not", async () => {
    const api = await upstream();
    configure(`${api.url}?tenant=acme`);
    const server = await serve(project, "pets");
    for (const name of [
      "view",
      "VIEW",
      "view[]",
      "api_key",
      "tenant",
      "page[size]",
      "page",
      "minAge",
    ])
      expect(await server.refused("filter_pets", { where: { [name]: "x" } })).toEqual(["where"]);
    expect(await server.failure("filter_pets", { where: { a: 1 }, also: { a: 2 } })).toContain(
      'where: the key "a" belongs to also; leave it out',
    );
    for (const name of ["name", "api_key"])
      expect(await server.refused("tag_pet", { labels: { [name]: "x" } })).toEqual(["labels"]);
    expect(api.requests).toEqual([]);
  });

  test("contract tests give two such objects different keys", () => {
    expect(Object.values(project.snapshot("generated/pets/test")).join()).toContain(
      "/pets?view=short&alpha=1&bravo=2&",
    );
  });

  test("no argument leaves its segment of the path", async () => {
    const { api, server } = await pets();
    expect(await server.refused("get_weights", { units: ["", ""] })).toEqual(["units"]);
    for (const id of ["", ".", "..", "../admin", "a/../../b", "..\\x", "%2e%2E", "..;x"])
      expect(await server.refused("get_pet", { id })).toEqual(["id"]);
    expect(await server.refused("list_pets", { trace: "a\r\nX-Tenant: other" })).toEqual(["trace"]);
    expect(api.requests).toEqual([]);
    const pieces = fc.constantFrom(
      "/",
      "//",
      "\\",
      ".",
      "..",
      "%2f",
      "%2e",
      "?",
      "#",
      "@",
      ":",
      "\t",
      "\n",
      " ",
      "a",
      "{id}",
      "$&",
      "．",
    );
    const ids = fc
      .sample(fc.array(pieces, { minLength: 1, maxLength: 5 }), { seed: 1, numRuns: 150 })
      .map((it) => it.join(""));
    const accepted = [];
    for (const id of ids)
      if ((await server.codeOf("get_pet", { id })) === undefined) accepted.push(id);
    expect(accepted.length).toBeGreaterThan(100);
    expect(
      api.requests.map(({ url }) =>
        decodeURIComponent(/^\/v1\/pets\/([^/?]+)\?api_key=[\w-]+$/.exec(url)[1]),
      ),
    ).toEqual(accepted);
  });
});

describe("the reply", () => {
  test("is trimmed to the output, exactly, and says what did not fit", async () => {
    const body =
      '{"id":9007199254740993,"name":7,"age":"old","bornOn":null,"owner":{"firstName":"A","ssn":1},"more":1}';
    const { server } = await pets([200, body]);
    expect(await server.call("get_pet", { id: "1" })).toEqual({
      id: "9007199254740993",
      name: "7",
      owner: { first_name: "A" },
      hint: 'Left out, as not of the declared type: age ("old").',
    });
  });

  test("may leave an empty list out, and says where a list has lost an item", async () => {
    const { server } = await pets(
      [200, {}],
      [200, { data: {} }],
      [200, { data: { items: [null, { age: 1 }] } }],
      [200, { kilos: [1, null, 3] }],
      [200, { error: "busy" }],
    );
    for (const items of [[], [], [{ age: 1 }]])
      expect((await server.page("list_pets")).items).toEqual(items);
    expect(await server.call("get_weights", { units: ["kg"] })).toEqual({
      kilos: [1, 3],
      hint: "Items are missing from kilos, so do not go by their positions.",
    });
    expect(await server.codeOf("list_pets")).toBe("unavailable");
  });

  test("is cut to the limit, and keeps its shape", async () => {
    const items = Array.from({ length: 500 }, (_, age) => ({ name: `pet ${age}`, age }));
    const { server } = await pets([200, { data: { items }, count: 500 }]);
    const [list, whole] = [
      await server.call("list_pets"),
      await server.call("find_pets", { text: "x" }),
    ];
    expect(list).toMatchObject({
      columns: ["name", "age"],
      hint: `These are only the first ${list.rows.length} of 500.`,
    });
    expect(whole).toMatchObject({
      result: { count: 500 },
      hint: expect.stringContaining("cut short"),
    });
    expect(whole.result.data.items[0]).toEqual(items[0]);
    for (const result of [list, whole])
      expect(JSON.stringify(result).length).toBeLessThanOrEqual(2000);
  });

  test("of another shape fails a read, and never makes a write look failed", async () => {
    const { server } = await pets([200, "<html>Log in</html>"]);
    expect(await server.failure("list_pets")).toMatch(
      /^unavailable: The API's reply has no list of objects at data.items: "<html>/,
    );
    expect((await server.call("replace_pet", { id: 1, new_id: "1" })).hint).toMatch(
      /^The call succeeded, but/,
    );
  });

  test("is text in its own charset, a size where it is binary, and refused past the limit", async () => {
    const latin = [
      200,
      Buffer.from("café", "latin1"),
      { "content-type": "text/plain; charset=ISO-8859-1" },
    ];
    const { server } = await pets(
      latin,
      [200, Buffer.from([0xff, 0xd8, 0xff])],
      [200, Buffer.alloc(17 * 2 ** 20, "a")],
    );
    expect(await server.call("find_pets", { text: "x" })).toEqual({ result: "café" });
    expect(await server.call("find_pets", { text: "x" })).toEqual({ result: { bytes: 3 } });
    expect(await server.failure("find_pets", { text: "x" })).toMatch(/^unavailable: .*16 MB/);
  });

  test.for([
    ["ISO-8859-15", [0x35, 0xa4], "5€"],
    ["latin1", [0xe9], "é"],
    ["gb2312", [0xd6, 0xd0], "中"],
    ["utf-16", [0xfe, 0xff, 0x00, 0xe9], "é"],
    ["us-ascii", [0xc3, 0xa9], "é"],
    ["utf-7", [0x6f, 0x6b], "ok"],
  ])("is decoded with the charset %s", async ([charset, bytes, result]) => {
    const headers = { "content-type": `text/plain; charset=${String(charset)}` };
    const { server } = await pets([200, Buffer.from(bytes), headers]);
    expect(await server.call("find_pets", { text: "x" })).toEqual({ result });
  });

  test("never repeats a credential", async () => {
    const echo =
      (status) =>
      (response, { url, headers }) =>
        response.writeHead(status).end(
          JSON.stringify({
            url,
            sent: headers.authorization,
            encoded: encodeURIComponent(token),
          }).replaceAll("/", "\\/"),
        );
    const { server } = await pets(echo(401), echo(200));
    const texts = [
      await server.failure("find_pets", { text: "x" }),
      JSON.stringify(await server.call("find_pets", { text: "x" })),
    ];
    for (const text of texts) {
      expect(text.match(/\[redacted\]/g)).toHaveLength(3);
      expect(text).not.toMatch(/s3cret|k3y/);
    }
  });
});

describe("failures", () => {
  test.for([
    [422, 'invalid_input: The API answered 422: {"error":"why"}'],
    [403, 'forbidden: The API answered 403: {"error":"why"}'],
    [404, 'not_found: The API answered 404: {"error":"why"}'],
    [409, 'conflict: The API answered 409: {"error":"why"}'],
    [
      429,
      'unavailable: The API answered 429: {"error":"why"}\nIt did nothing, so a retry is safe.',
    ],
    [
      503,
      "unavailable: The API answered 503.\nThe request may have taken effect; check before you retry it.",
    ],
  ])("a write that gets %i is sent once", async ([status, text]) => {
    const { api, server } = await pets([status, { error: "why" }]);
    expect(await server.failure("add_pets", { names: ["a"] })).toBe(text);
    expect(api.requests).toHaveLength(1);
  });

  test("a read is repeated twice at most, and not before it is asked to be", async () => {
    const { api, server } = await pets(
      (response) => response.destroy(),
      [503, "", { "retry-after": "0" }],
      [200, { name: "Rex" }],
      [502, "", { "retry-after": "0" }],
    );
    expect(await server.call("get_pet", { id: "1" })).toEqual({ name: "Rex" });
    expect(await server.failure("get_pet", { id: "1" })).toMatch(
      /^unavailable: .*502.*a retry is safe/s,
    );
    expect(api.requests).toHaveLength(6);
    for (const wait of ["60", new Date(Date.now() + 60_000).toUTCString()]) {
      api.replies = [[429, "", { "retry-after": wait }]];
      expect(await server.failure("get_pet", { id: "1" })).toMatch(/Wait [56]\d s first\.$/);
    }
    // The wait that is asked for is longer than the call may take, so no second request comes.
    api.replies = [[429, "", { "retry-after": "4" }]];
    expect(await server.failure("get_pet", { id: "1" })).toMatch(
      /^unavailable: .*It only reads, so a retry is safe\.$/s,
    );
    expect(api.requests).toHaveLength(9);
  });

  test("an API that is down is named by its cause alone", async () => {
    const { api, server } = await pets();
    api.server.close();
    expect(await server.failure("add_pets", { names: ["a"] })).toBe(
      "unavailable: The API cannot be reached (ECONNREFUSED). Nothing was sent, so a retry is safe.",
    );
  });

  test("a call that runs out of time or is cancelled closes its request", async () => {
    const { api, server } = await pets(() => undefined);
    const cancel = new AbortController();
    const cancelled = server.client.callTool(
      { name: "get_pet", arguments: { id: "1" } },
      undefined,
      { signal: cancel.signal },
    );
    await eventually(() => expect(api.requests).toHaveLength(1));
    cancel.abort();
    await expect(cancelled).rejects.toThrow(/abort/i);
    await eventually(() => expect(api.requests[0].isClosed).toBe(true));
    expect(await server.failure("add_pets", { names: ["a"] })).toBe(
      "unavailable: The call took longer than 3000 ms. The request may have taken effect; check before you retry it.",
    );
    await eventually(() => expect(api.requests[1].isClosed).toBe(true));
  });

  test("a redirect is followed within the origin, and never out of it", async () => {
    const other = await upstream();
    const to = (status, location) => [status, "", { location }];
    const { api, server } = await pets(
      to(301, "/v2/pets"),
      to(303, "/v2/pets/1"),
      [200, { id: 1 }],
      to(307, other.url),
      to(302, "/again"),
    );
    expect(await server.call("add_pets", { names: ["a"] })).toEqual({ result: { id: 1 } });
    expect(api.requests.slice(1)).toMatchObject([
      {
        method: "POST",
        url: `/v2/pets?api_key=${key}`,
        body: '["a"]',
        headers: { authorization: `Bearer ${token}` },
      },
      { method: "GET", body: "" },
    ]);
    expect(await server.failure("get_pet", { id: "1" })).toMatch(/^unavailable: .*another origin/);
    expect(other.requests).toEqual([]);
    expect(await server.failure("get_pet", { id: "1" })).toMatch(/redirected more than 5 times/);
  });

  test("a write is not called undone because the page after it fails", async () => {
    const redirect = [303, "", { location: "/pets/1" }];
    const { server } = await pets(redirect, [429, ""], redirect, (response) => response.destroy());
    for (const fault of ["answered 429", "did not answer"])
      expect(await server.failure("add_pets", { names: ["a"] })).toBe(
        `unavailable: The API redirected to a page that ${fault}. The request may have taken effect; check before you retry it.`,
      );
  });

  test("an error does not repeat a key that is in the API's URL", async () => {
    const api = await upstream((response, { url }) => response.writeHead(404).end(`No ${url}`));
    configure(`${api.url}/bot12345:abcdefghijklmnop?sig=signed`);
    expect(await (await serve(project, "pets")).failure("get_pet", { id: "1" })).toBe(
      "not_found: The API answered 404: No /[redacted]/pets/1?sig=[redacted]&api_key=[redacted]",
    );
  });

  test("a setting that is missing or wrong stops the start, without being shown", async () => {
    configure("http://user:hunter2@127.0.0.1:1");
    await expect(open(project, "pets")).rejects.toThrow(
      /^The URL of the API pets holds a user or password, which belong in `bearer` or `headers`\.$/,
    );
    vi.stubEnv("PETS_TOKEN", "");
    await expect(open(project, "pets")).rejects.toThrow("Set the environment variable PETS_TOKEN");
  });
});

test.for([
  ["{ http: 'GET https://example.com/x' }", "a request is a method and a path"],
  ["{ http: GET /a/../b }", "no . or .. segment"],
  ["{ http: 'GET /a/{id}' }", "no argument fills `{id}`"],
  ["{ http: 'GET /a/{id}', input: { id: string? } }", "it is optional, and the path needs it"],
  ["{ http: GET /a, input: { x: { type: string, in: body } } }", "a GET request has no body"],
  [
    "{ http: GET /a, input: { x: { type: string, in: header, as: x-tenant } } }",
    "the API's own settings give that header",
  ],
  [
    "{ http: GET /a, input: { x: { type: string, in: header, as: Host } } }",
    "the header `Host` cannot be set",
  ],
  [
    "{ http: GET /a, input: { x: string, y: { type: string, as: x } } }",
    "two arguments go to the query as `x`",
  ],
  [
    "{ http: PUT /a, input: { x: string, y: { type: json, in: wholeBody } } }",
    "it is the whole body",
  ],
  ["{ http: GET /a, api: b }", "unknown API `b`"],
  ["{ http: GET /a, list: true }", "`list` needs `output`"],
  [
    "{ custom: true, input: { x: { type: string, in: query } } }",
    "`in` applies only to the input of an `http` tool",
  ],
])("%s is refused", async ([tool, message]) => {
  const spec = `${head}apis: { a: { url: "http://127.0.0.1", headers: { X-Tenant: t } } }\ntools:\n  t: ${tool.replace("{", "{ description: D,")}`;
  expect((await compile(spec)).findings).toEqual([expect.stringContaining(message)]);
});

test("a token in the spec is refused, and is not printed", async () => {
  const { findings, reports } = await compile(
    `${head}apis: { a: { url: "http://127.0.0.1", bearer: hunter2 } }`,
  );
  expect(findings).toEqual([expect.stringContaining("has its credentials written in the spec")]);
  expect(reports[0].line).toBeUndefined();
});

test("the manual's spec generates", async () => {
  const [, spec] = /```yaml\n(.*?)```/s.exec(fixture("docs/http-tools.md"));
  expect((await compile(spec.replace("name: pets", "name: s"))).findings).toEqual([]);
});
