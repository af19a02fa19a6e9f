import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchBrowser } from "../support/browser.js";
import { eventually, launch } from "../support/process.js";
import { cli } from "../support/project.js";

/** `mcpgen dev` in a process of its own, once its server has started. */
export async function running(project, flags = [], env = {}) {
  const port = flags.includes("--port") ? [] : ["--port", "0"];
  const dev = launch(
    { command: process.execPath, args: [cli, "dev", ...port, ...flags] },
    { cwd: project.root, env: { ...process.env, ...env } },
  );
  await eventually(() => expect(dev.stdout + dev.stderr).toContain("Started "));
  const [url] = /http:\S+/.exec(dev.stdout);
  const post = (name, input) =>
    fetch(`${url}api/${name}`, {
      method: "POST",
      headers: { origin: new URL(url).origin },
      body: JSON.stringify(input),
    });
  return Object.assign(dev, { url, post });
}

/** Gives a function that opens a workbench's page in the suite's browser, with a user's gestures. */
export function usingBrowser() {
  let browser;
  beforeAll(async () => void (browser = await launchBrowser()));
  afterAll(() => browser?.close());
  return async (dev) => {
    const page = await browser.newPage({
      permissions: ["clipboard-read", "clipboard-write"],
      viewport: { width: 1280, height: 800 },
    });
    onTestFinished(() => page.close());
    page.setDefaultTimeout(60_000);
    const role = (kind, name) => page.getByRole(kind, { name, exact: true });
    const press = (name) => role("button", name).click();
    const visit = (route) => page.goto(`${dev.url}#/${route}`);
    const fill = async (tool, given = {}) => {
      await visit(`tools/${tool}`);
      await role("heading", tool).waitFor();
      await press("Clear");
      for (const [name, text] of Object.entries(given)) await role("textbox", name).fill(text);
    };
    /** Presses Call, and gives the arguments that were sent once the page has the reply. */
    const submit = async () => {
      const [response] = await Promise.all([page.waitForResponse("**/api/call"), press("Call")]);
      await page.locator("button.primary[aria-busy=false]").waitFor();
      return response.request().postDataJSON().input;
    };
    return {
      page,
      role,
      press,
      visit,
      fill,
      submit,
      call: (tool, given) => fill(tool, given).then(submit),
      result: role("region", "Result"),
      header: page.locator("header.top"),
      /** Makes a change, and waits for the server that follows from it. */
      reloading: async (change) => {
        const starts = () => dev.stdout.match(/^Started /gm).length;
        const before = starts();
        await change();
        await eventually(() => expect(starts()).toBeGreaterThan(before));
        await page.locator(".status.good").waitFor();
      },
    };
  };
}

export function expectText(locator, text) {
  return eventually(async () => expect(await locator.innerText()).toContain(text));
}
