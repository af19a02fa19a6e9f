// The least that answers the workload in Node: no validation, no errors and no protocol beyond it.
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { asResult, queries } from "./queries.js";

interface Message {
  readonly id?: number;
  readonly params?: { readonly name?: string; readonly arguments?: object };
}

function answer(text: string): string {
  const { id, params }: Message = JSON.parse(text);
  if (id === undefined) return "";
  const { name, arguments: input } = params ?? {};
  const found =
    name === "search_hotels"
      ? queries.hotels.all({ limit: 20, ...input })
      : name && queries.get.get(input);
  return `${JSON.stringify({ jsonrpc: "2.0", id, result: asResult(found) })}\n`;
}

const port = process.argv[2];
if (port === undefined)
  createInterface({ input: process.stdin }).on("line", (line) =>
    process.stdout.write(answer(line)),
  );
else
  createServer((request, response) => {
    let body = "";
    request
      .on("data", (chunk: Buffer) => (body += chunk.toString()))
      .on("end", () => response.setHeader("content-type", "application/json").end(answer(body)));
  }).listen(Number(port), "127.0.0.1");
