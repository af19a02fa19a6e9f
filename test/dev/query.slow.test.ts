import { describe, expect, onTestFinished, test } from "vitest";
import { lacksBrowser, launchBrowser } from "../support/browser.js";
import { head } from "../support/compile.js";
import { eventually } from "../support/process.js";
import { Project } from "../support/project.js";
import { opened } from "./opened.js";

const spec = `${head}discovery: on_demand
entities:
  city:
    data: cities.csv
    fields: { name: string, population: integer, budget: integer }
    access: { guest: { hide: [budget] }, mayor: all }
tools:
  query: { explore: all }
  search_cities: { search: city, listed: true, limit: { default: 1 } }
`;

describe.skipIf(lacksBrowser)("in a browser", () => {
  async function pageOf(tool) {
    const project = new Project({
      "specs/s.yaml": spec,
      "specs/cities.csv": "name,population,budget\nOslo,700,1\nBergen,290,2\n",
    });
    const [workbench, browser] = await Promise.all([opened(project), launchBrowser()]);
    onTestFinished(() => Promise.all([browser.close(), workbench.close()]));
    const page = await browser.newPage();
    await page.goto(`${workbench.url}#/tools/${tool}`);
    const role = (kind, name) => page.getByRole(kind, { name, exact: true });
    const cells = () => role("region", "Result").locator("td").allInnerTexts();
    return { page, role, cells };
  }

  test("a query is written with the role's schema beside it, and an error marks its word", async () => {
    const { page, role, cells } = await pageOf("query");
    const box = role("textbox", "sql");
    await box.pressSequentially("select");
    expect(await role("group", "Tables").getByRole("button").allInnerTexts()).toEqual([
      "id",
      "name",
      "population",
    ]);
    await role("group", "Tables").getByRole("button", { name: "name" }).click();
    await box.pressSequentially(" from ci");
    await box.press("Tab");
    await box.pressSequentially("\nwhere pop");
    await role("group", "Names on offer").getByRole("button").click();
    await box.pressSequentially(" > 300");
    expect(await box.inputValue()).toBe("select name from cities\nwhere population > 300");
    await box.press("Control+Enter");
    await eventually(async () => expect(await cells()).toEqual(["Oslo"]));

    await box.fill("select '😀', budget from cities");
    await box.press("Control+Enter");
    expect(await page.locator("mark").innerText()).toBe("budget");
    await box.press("x");
    await page.locator("mark").waitFor({ state: "detached" });
  });

  test("a tool with `listed` turns its own pages", async () => {
    const { role, cells } = await pageOf("search_cities");
    await role("button", "Call").click();
    await role("button", "Next page").click();
    await eventually(async () => expect(await cells()).toEqual(["2", "Bergen", "290"]));
  });
});
