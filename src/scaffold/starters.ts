import { packageFile, render } from "../emit/templates.js";
import type { Starter } from "./starter-names.js";

export const starters: Record<Starter, { summary: string; data: string[] }> = {
  hr: { summary: "Employees in SQLite, with sample data", data: ["employees.csv"] },
  blank: { summary: "One small entity to replace with yours", data: [] },
};

const schemaComment =
  "# yaml-language-server: $schema=../node_modules/mcpgen/schema/spec.schema.json\n";

export interface StarterFiles {
  readonly server: string;
  /** By path from the project root. */
  readonly files: [string, string][];
}

export function starterFiles(starter: Starter, project: string): StarterFiles {
  const server = starter === "blank" ? project : starter;
  const spec =
    starter === "blank"
      ? render("project/blank.yaml", { name: server })
      : packageFile(`specs/${starter}.yaml`).replace(/^# yaml-language-server.*\n/, "");
  const data = starters[starter].data.map((name): [string, string] => [
    `specs/data/${name}`,
    packageFile(`specs/data/${name}`),
  ]);
  return { server, files: [[`specs/${server}.yaml`, schemaComment + spec], ...data] };
}
