import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { countTextTokens } from "../../src/cost/tokens.js";
import { lacksBrowser, launchBrowser } from "../support/browser.js";
import { eventually } from "../support/process.js";
import { opened } from "./opened.js";
import { markup, shop } from "./shop.js";

describe.skipIf(lacksBrowser)("the page, in a browser", () => {
  const project = shop();
  const complaints = [];
  let workbench, browser, page;

  beforeAll(async () => {
    [workbench, browser] = await Promise.all([opened(project), launchBrowser()]);
    page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"] });
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => complaints.push(message.text()));
    page.on("request", (it) => it.url().startsWith(workbench.url) || complaints.push(it.url()));
  });
  afterEach(() => {
    if (complaints.length > 0) throw new Error(complaints.splice(0).join("\n"));
  });
  afterAll(async () => {
    await browser?.close();
    await workbench?.close();
  });

  const visit = (route) => page.goto(`${workbench.url}#/${route}`);
  const role = (kind, name) => page.getByRole(kind, { name, exact: true });
  const press = (name) => role("button", name).click();
  const expectText = (locator, text) =>
    eventually(async () => expect(await locator.innerText()).toContain(text));
  const result = () => role("region", "Result");

  async function call(tool, given = {}) {
    await visit(`tools/${tool}`);
    await role("heading", tool).waitFor();
    await press("Clear");
    for (const [name, text] of Object.entries(given)) await role("textbox", name).fill(text);
    await press("Call");
  }

  test("calls a tool, and shows the table and the model's text with its tokens", async () => {
    await call("get_product", { product_id: "3" });
    await expectText(result().getByRole("row", { name: "name" }), "Item 3");
    await press("Model's text");
    const text = await result().locator("pre").innerText();
    expect(JSON.parse(text)).toMatchObject({ id: 3, name: "Item 3", stock: 2 });
    await expectText(result().getByRole("status"), `${countTextTokens(text)} tokens`);
  });

  test("shows a record's children as a table of their own", async () => {
    await call("get_maker", { maker_id: "1" });
    await expectText(result().locator(".nested"), "products 2 of 13");
    expect(await result().locator(".nested td").allInnerTexts()).toEqual(["Item 1", "Item 3"]);
  });

  test("turns the pages of a list, and back", async () => {
    await call("search_products");
    await expectText(result(), "Rows 1–20 of 25");
    await press("Next page");
    await expectText(result(), "Rows 21–25 of 25");
    expect(await result().locator("td:first-child").allInnerTexts()).toEqual([
      "21",
      "22",
      "23",
      "24",
      "25",
    ]);
    expect(await role("button", "Next page").isDisabled()).toBe(true);
    await press("Previous");
    await expectText(result(), "Rows 1–20 of 25");
  });

  test("builds typed arguments from the form, and copies the call as an example", async () => {
    await call("create_product", {
      name: "007",
      maker_id: "1",
      stock: "4",
      width: "2",
      height: "3",
      tags: "a, b\nc",
    });
    await press("Copy as example");
    await role("button", "Copied").waitFor();
    const input = {
      name: "007",
      maker_id: 1,
      stock: 4,
      size: { width: 2, height: 3 },
      tags: ["a, b", "c"],
    };
    expect(parse(await page.evaluate(() => navigator.clipboard.readText()))).toEqual({
      create_product: { create: "product", examples: [{ input, expect: { id: 26, ...input } }] },
    });
  });

  test("shows markup in a record as text", async () => {
    await call("search_makers");
    await expectText(result(), markup);
    expect(await page.locator("main img").count()).toBe(0);
  });

  test("asks before a tool that confirms, and takes Escape for no", async () => {
    await call("delete_product", { product_id: "5" });
    await expectText(page.getByRole("dialog"), "Item 5");
    await page.keyboard.press("Escape");
    await expectText(result(), "forbidden: The person did not confirm");
    await press("Call");
    await press("Confirm");
    await expectText(result(), "deleted.name");
  });

  test("says that a tool calls a real API, and which variables it lacks", async () => {
    await visit("tools/track_parcel");
    await expectText(page.locator("main"), "calls the real API post");
    await expectText(page.locator("main"), "variables SHOP_POST_URL and SHOP_POST_TOKEN");
    expect(await role("button", "Call").isDisabled()).toBe(true);
  });

  test("shows a notification when a tool changes a subscribed record", async () => {
    await visit("resources/product");
    await role("combobox", "product_id").fill("2");
    await role("option", "21").click();
    await role("switch", "Subscribe").click();
    await expectText(role("region", "Contents"), "Item 21");
    await workbench.call("update_product", { product_id: 21, name: "Lamp" });
    await expectText(role("region", "Notifications"), "product://21 updated");
    await expectText(role("region", "Contents"), "Lamp");
    await visit("traffic");
    await expectText(page.locator("main"), "notifications/resources/updated product://21");
  });

  test("completes and renders a prompt by keyboard", async () => {
    await visit("prompts");
    await role("combobox", "maker").pressSequentially("a");
    await eventually(async () => expect(await page.getByRole("listbox").innerText()).toBe("Acme"));
    for (const key of ["ArrowDown", "Enter", "Enter"]) await page.keyboard.press(key);
    await expectText(role("region", "Messages"), "Praise Acme.");
  });

  test("charts each tool's tokens, and draws each reference", async () => {
    await visit("tokens");
    const { tokens } = workbench.session.state.server.tools.find(({ name }) => name === "greet");
    await expectText(
      role("region", "Tool list").getByRole("listitem").filter({ hasText: "greet" }),
      String(tokens.shown),
    );
    await visit("entities");
    expect(await page.locator("path.link").textContent()).toBe("product.maker_id refers to maker");
    expect(await page.locator(".unseen title").allTextContents()).toEqual([
      "rebate: string?, hidden from callers",
    ]);
  });

  test("a spec error arrives with its frame while the server runs on, and so does the next edit", async () => {
    project.replace("specs/shop.yaml", "ref: maker", "ref: makr");
    await expectText(page.getByRole("alert"), "The last good server is still running");
    await role("link", "Show why").click();
    await expectText(page.locator(".marked"), "maker_id: { ref: makr }");
    await call("greet", { name: "Ada" });
    await expectText(result(), "Hello Ada!");

    const mended = project.read("specs/shop.yaml").replace("makr", "maker");
    project.write({
      "specs/shop.yaml": mended
        .replace("Greets a", "Welcomes a")
        .replace("input: { code: string }", "input: { code: string, price: number? }"),
    });
    await expectText(page.locator("main"), "Welcomes a customer.");
    expect(await page.getByRole("alert").count()).toBe(0);
    expect(await role("textbox", "name").inputValue()).toBe("Ada");
    await visit("problems");
    await expectText(
      page.getByRole("article").filter({ hasText: "needs-unit" }).locator(".marked"),
      "price: number?",
    );
    await visit("resources/product");
    await expectText(role("region", "Notifications"), "product://21 changed by a reload");
  });

  test("no view is wider than a narrow window", async () => {
    await page.setViewportSize({ width: 360, height: 700 });
    for (const view of [
      "tools/search_products",
      "resources",
      "prompts",
      "tokens",
      "entities",
      "traffic",
      "problems",
    ]) {
      await visit(view);
      await page.locator(`[aria-current=page][href="#/${view.split("/")[0]}"]`).waitFor();
      expect([view, await page.evaluate(() => document.documentElement.scrollWidth)]).toEqual([
        view,
        360,
      ]);
    }
  });
});
