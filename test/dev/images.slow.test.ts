import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { lacksBrowser, launchBrowser } from "../support/browser.js";
import { examples, Project } from "../support/project.js";
import { opened } from "./opened.js";

test.skipIf(lacksBrowser)("the page shows the pictures of a result", async () => {
  const picture = readFileSync(examples.path("docs/workbench.png"));
  const project = new Project({
    "specs/album.yaml": `mcpgen: 1
name: album
entities:
  photo: { tools: [create], fields: { picture: image } }
tools:
  get_photo: { get: photo, returns: [id, picture] }
limits: { resultChars: 1000 }
`,
  });
  const [workbench, browser] = await Promise.all([opened(project), launchBrowser()]);
  onTestFinished(() => Promise.all([browser.close(), workbench.close()]));
  await workbench.call("create_photo", { picture: picture.toString("base64") });

  const page = await browser.newPage();
  await page.goto(`${workbench.url}#/tools/get_photo`);
  await page.getByRole("textbox", { name: "photo_id", exact: true }).fill("1");
  await page.getByRole("button", { name: "Call", exact: true }).click();
  const width = await page
    .getByAltText("Picture 1")
    .evaluate((image) => image.decode().then(() => image.naturalWidth));
  // A PNG has its width at this offset.
  expect(width).toBe(picture.readUInt32BE(16));
});
