import { once } from "node:events";
import { get } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { eventually } from "../support/process.js";
import { opened } from "./opened.js";
import { shop } from "./shop.js";

describe("a project that was never generated", () => {
  const project = shop();
  const files = Object.keys(project.snapshot("specs"));
  let workbench;
  beforeAll(async () => void (workbench = await opened(project)));
  afterAll(() => workbench.close());

  test("runs the handlers, with their imports and the files beside them", async () => {
    expect((await workbench.call("greet", { name: "Ada" })).text).toBe('{"text":"Hello Ada!"}');
    expect(await workbench.call("greet", { name: "nobody" })).toMatchObject({
      isError: true,
      text: "not_found: Nobody is here.",
      example: { yaml: "examples:\n  - input: { name: nobody }\n    error: not_found\n" },
    });
  });

  test("refuses a tool whose API lacks a variable", async () => {
    const response = await workbench.post("call", { tool: "track_parcel", input: { code: "a" } });
    expect(await response.text()).toMatch(
      /^Set the environment variables SHOP_POST_URL and SHOP_POST_TOKEN/,
    );
  });

  test("answers only its own page", async () => {
    const { host, origin, port, hostname } = new URL(workbench.url);
    const statusOf = async (path, headers, method = "GET") => {
      const [response] = await once(get(workbench.url + path, { method, headers }), "response");
      return response.destroy().statusCode;
    };
    expect(hostname).toBe("127.0.0.1");
    expect(await statusOf("events", { host, origin, "sec-fetch-site": "same-origin" })).toBe(200);
    expect(await statusOf("package.json", {})).toBe(404);
    for (const path of ["", "events"]) {
      expect(await statusOf(path, { host: `example.test:${port}` })).toBe(403);
      for (const other of ["null", "http://127.0.0.1", `http://localhost:${port}`, `${origin}0`])
        expect(await statusOf(path, { origin: other })).toBe(403);
    }
    expect(await statusOf("events", { "sec-fetch-site": "same-site" })).toBe(403);
    expect(await statusOf("api/restart", {}, "POST")).toBe(403);
    expect((await fetch(workbench.url)).headers.get("content-security-policy")).toMatch(
      /^default-src 'none'; script-src 'self';/,
    );
  });

  test("says what is wrong with a request", async () => {
    const response = await workbench.post("call", { tool: "greet", input: [] });
    expect([response.status, await response.text()]).toEqual([
      400,
      expect.stringContaining("expected a JSON object"),
    ]);
    expect((await workbench.post("call", { tool: "x".repeat(8 * 2 ** 20) })).status).toBe(413);
  });

  test("frames a fault in a module that the handlers import, and keeps the server", async () => {
    const { problems, isStale } = await workbench.after(() =>
      project.write({ "specs/words.ts": '// é\nexport const greeting = "é" +;\n' }),
    );
    expect(isStale).toBe(true);
    expect(problems[0].places).toEqual([
      { label: expect.stringMatching(/words\.ts:2:30$/), frame: expect.stringContaining("> 2 |") },
    ]);
    expect((await workbench.call("greet", { name: "Ada" })).text).toContain("Hello");
  });

  test("loads a module that starts with #! and reads its own location", async () => {
    const words = '#!/usr/bin/env node\nexport const greeting = import.meta.url.split("/").pop();';
    await workbench.after(() => project.write({ "specs/words.ts": words }));
    expect((await workbench.call("greet", { name: "Ada" })).text).toBe('{"text":"words.ts Ada!"}');
  });

  test("shows what a module printed as it failed to load", async () => {
    const { problems } = await workbench.after(() =>
      project.write({
        "specs/words.ts": 'export const greeting = "";\nthrow new Error("no words");',
      }),
    );
    expect(problems[0]).toMatchObject({
      message: "the server did not start",
      output: expect.stringMatching(/no words\n.*words\.ts:2/),
    });
  });

  test("a reload takes the new handlers and data, forgets writes and withdraws a question", async () => {
    await workbench.call("update_product", { product_id: 1, stock: 99 });
    const deleting = workbench.post("call", { tool: "delete_product", input: { product_id: 1 } });
    await eventually(() => expect(workbench.session.state.questions).toHaveLength(1));
    await workbench.after(() => {
      project.write({ "specs/words.ts": 'export const greeting = "Hi";' });
      project.replace("specs/products.csv", "Item 1,", "Kettle,");
    });
    expect((await workbench.call("greet", { name: "Ada" })).text).toContain("Hi Ada");
    expect((await workbench.call("get_product", { product_id: 1 })).result).toMatchObject({
      name: "Kettle",
      stock: 0,
    });
    await deleting;
    await eventually(() => expect(workbench.session.state.questions).toEqual([]));
  });

  test("says that the server has stopped, and starts it again", async () => {
    const stopped = await workbench.after(() =>
      workbench.post("call", { tool: "greet", input: { name: "exit" } }),
    );
    expect(stopped.hasStopped).toBe(true);
    expect((await workbench.after(() => workbench.post("restart", {}))).hasStopped).toBe(false);
    expect((await workbench.call("get_product", { product_id: 2 })).result.name).toBe("Item 2");
  });

  test("has written nothing into the project", () => {
    expect(Object.keys(project.snapshot("specs"))).toEqual(files);
    expect(["generated", ".data"].filter((name) => project.has(name))).toEqual([]);
  });
});
