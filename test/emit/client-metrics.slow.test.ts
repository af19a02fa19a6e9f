import { expect, test } from "vitest";
import { Project } from "../support/project.js";

const spec = `
mcpgen: 1
name: s
entities:
  shop:
    tools: [aggregate]
    fields: { name: string, rent: decimal }
  sale:
    tools: []
    fields:
      shop_id: { ref: shop }
      units: integer
      size: { fields: { width: number } }
      tip: number?
tools:
  sales: { aggregate: sale, groupBy: [shop.name], metrics: [units, size.width, shop.rent] }
  count_sales: { aggregate: sale, groupBy: [shop_id], metrics: [] }
`;

test("the client gives each statistic its field's type, and has only those that are offered", async () => {
  const project = new Project({
    "specs/s.yaml": spec,
    "specs/app.ts": `import type { CountSalesItem, SalesItem } from "../generated/s/client.js";
declare const item: Required<SalesItem>;
declare const counted: Required<CountSalesItem>;
export const numbers: number[] = [item.count, item.avg_units, item["max_size.width"], counted.count];
export const texts: string[] = [item["shop.name"], item["sum_shop.rent"]];
export const rent: number = item["min_shop.rent"];
export const units: string = item.sum_units;
export const absent = [item.sum_tip, counted.sum_units];
`,
  });
  await project.generate();
  expect((await project.typecheck()).output.match(/^\S.*/gm)).toEqual([
    expect.stringContaining("'string' is not assignable to type 'number'"),
    expect.stringContaining("'number' is not assignable to type 'string'"),
    expect.stringContaining("Property 'sum_tip' does not exist"),
    expect.stringContaining("Property 'sum_units' does not exist"),
  ]);
});
