import { expect, test } from "vitest";
import { scaffold } from "../../src/scaffold/scaffold.js";
import { Project } from "../support/project.js";

test("a new project gets a Dockerfile for its server, and an existing app does not", () => {
  const app = new Project();
  expect(scaffold(app.path("staff"), "hr").written).toEqual(
    expect.arrayContaining(["Dockerfile", ".dockerignore"]),
  );
  const entry = /^USER node$.*^ENTRYPOINT (.*)$/ms.exec(app.read("staff/Dockerfile"))[1];
  expect(JSON.parse(entry).join(" ")).toBe("node dist/hr.mjs --http 3000 --host 0.0.0.0");
  expect(app.read("staff/.dockerignore").split("\n")).toContain(".data");

  expect(scaffold(app.root, "hr").written).not.toContain("Dockerfile");
});
