import { portablePath } from "../diagnostics/paths.js";
import type { Layout } from "../emit/paths.js";
import { render } from "../emit/templates.js";
import type { PackageManager } from "../workspace/package-manager.js";
import { appPaths } from "./app/tsconfig.js";
import { managerSetup } from "./manager-commands.js";
import type { Scaffolded } from "./scaffold.js";
import { workflowOf } from "./workflow.js";

/** Returns the configuration, the workflow and the Dockerfile, by path from the project root. */
export function projectFiles(
  layout: Layout,
  manager: PackageManager,
  { name, prefix, isNew, isOwn, dataFile }: Scaffolded,
  server: string,
): [path: string, text: string][] {
  const { root } = layout;
  const workflow = workflowOf(root, manager);
  const member = portablePath(manager.home, root);
  const values = {
    name,
    prefix,
    workflow,
    member,
    out: portablePath(root, layout.out),
    isJs: layout.imports === "js",
    paths: !isOwn && appPaths(root),
    manager: manager.name,
    isYarn: manager.kind === "yarn",
    setup: managerSetup(manager),
    // npm would install only this package of a workspace.
    install: `${manager.name} install${member && manager.kind === "npm" ? " --workspaces --include-workspace-root" : ""}`,
    exec: manager.exec,
    // npx would download a package of that name from the registry.
    installedExec: manager.exec.replace(/^npx/, "$& --no-install"),
    server,
    dataFile,
    node: Number.parseInt(process.versions.node),
  };
  const templates = {
    ...(isOwn
      ? { "tsconfig.json": "tsconfig.json", "README.md": "README.md", ".gitignore": "gitignore" }
      : { "tsconfig.mcp.json": "tsconfig.mcp.json", "vitest.mcp.config.mjs": "vitest.config.mjs" }),
    [portablePath(root, workflow.file)]: "workflow.yml",
    // An existing app has its own deployment, and a file that the user deleted should not come
    // back.
    ...(isNew && {
      Dockerfile: "Dockerfile",
      [member ? "Dockerfile.dockerignore" : ".dockerignore"]: "dockerignore",
    }),
  };
  return Object.entries(templates).map(([path, template]) => [
    path,
    render(`project/${template}`, values),
  ]);
}
