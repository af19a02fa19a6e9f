import { Project } from "../support/project.js";

const spec = `mcpgen: 1
name: shop
description: A small shop.
apis:
  post: { url: { env: SHOP_POST_URL }, bearer: { env: SHOP_POST_TOKEN } }
entities:
  maker:
    tools: [search]
    data: makers.csv
    fields:
      name: string
      rebate: { type: string, hidden: true, optional: true }
    relations:
      products: { from: product.maker_id, limit: 2 }
  product:
    tools: crud
    data: products.csv
    fields:
      name: string
      maker_id: { ref: maker }
      stock: { type: integer, minimum: 0, unit: pieces }
      size: { fields: { width: integer, height: integer }, unit: cm, optional: true }
      tags: { type: string, list: true, optional: true }
      changed_at: { type: datetime, auto: updated }
tools:
  get_maker: { get: maker, returns: [name, products.name] }
  delete_product: { delete: product, confirm: true }
  greet:
    custom: true
    description: Greets a customer.
    input: { name: string }
    output: { text: string }
  track_parcel:
    http: GET /parcels/{code}
    description: Says where a parcel is.
    input: { code: string }
    output: { place: string }
resources:
  product: { uri: "product://{product_id}", entity: product }
prompts:
  advertise:
    description: Write an advertisement.
    arguments:
      maker: { type: string, complete: maker.name }
    text: Praise {{maker}}.
`;

const handlers = `import { readFileSync } from "node:fs";
import { ToolError, type Tools } from "../generated/shop/handlers.js";
import { greeting } from "./words.js";

export const tools: Tools = {
  greet({ name }) {
    if (name === "nobody") throw new ToolError("not_found", "Nobody is here.");
    if (name === "exit") process.exit(3);
    const mark = readFileSync(new URL("mark.txt", import.meta.url), "utf8");
    return { text: \`\${greeting} \${name}\${mark}\` };
  },
};
`;

export const markup = '<img src="x" onerror="document.title=1">';

/** A project that has never been generated. */
export function shop(files = {}) {
  const products = Array.from(
    { length: 25 },
    (_, at) => `${at + 1},Item ${at + 1},${(at % 2) + 1},${at}`,
  );
  return new Project({
    "specs/shop.yaml": spec,
    "specs/shop.handlers.ts": handlers,
    "specs/words.ts": 'export const greeting = "Hello";\n',
    "specs/mark.txt": "!",
    "specs/makers.csv": `id,name\n1,Acme\n2,"${markup.replaceAll('"', '""')}"\n`,
    "specs/products.csv": `id,name,maker_id,stock\n${products.join("\n")}\n`,
    ...files,
  });
}
