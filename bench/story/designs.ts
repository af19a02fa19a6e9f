import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { WebSocket } from "ws";
import { z } from "zod";
import { textIn } from "../support/clients.js";
import { mcpgen, temporaryProject, transpile } from "../support/project.js";
import { hotelsUri, pageOf, summary, weatherUri } from "./data.js";
import { textOfFrame } from "./frames.js";
import type { Question } from "./questions.js";
import { connect } from "./rpc.js";

/** What passed for one question, or before the first. */
export interface Traffic {
  /** By a model. */
  readonly written: readonly string[];
  readonly read: readonly string[];
  /** Whole messages, both ways. */
  readonly frames: readonly string[];
}

export interface Design {
  readonly name: string;
  readonly child: ChildProcess;
  readonly list: Traffic;
  readonly ask: (question: Question) => Promise<Traffic>;
  /** What it has read, in the form that all are compared in. */
  readonly answerIn: (read: readonly string[], question: Question) => unknown;
}

async function resources(cwd: string): Promise<Design> {
  const script = await transpile("bench/story/resources.ts", join(cwd, "resources.mjs"));
  const { child, send } = await connect(script, cwd);
  const { result, frames } = await send("resources/list", {});
  const listed = z
    .array(z.object({ name: z.string(), uri: z.string() }))
    .parse(result["resources"]);
  const uris = listed.map(({ uri }) => uri);
  const contents = z.tuple([z.object({ text: z.string() })]);
  return {
    name: "Resources",
    child,
    list: { written: [], read: [JSON.stringify(listed)], frames },
    // A URI tells the city, so a search reads that city's hotels alone, and all at once.
    async ask({ name, arguments: given }) {
      const prefix = hotelsUri(given.city);
      const wanted =
        name === "get_weather" ? [weatherUri(given)] : uris.filter((it) => it.startsWith(prefix));
      const replies = await Promise.all(wanted.map((uri) => send("resources/read", { uri })));
      return {
        written: wanted.map((uri) => JSON.stringify({ uri })),
        read: replies.map((it) => contents.parse(it.result["contents"])[0].text),
        frames: replies.flatMap((it) => it.frames),
      };
    },
    answerIn(read, { name, arguments: given }) {
      const records = read.map((text): unknown => JSON.parse(text));
      return name === "get_weather" ? records[0] : pageOf(z.array(summary).parse(records), given);
    },
  };
}

const table = z.object({ rows: z.array(z.array(z.unknown())), total: z.number() });

async function generated(cwd: string): Promise<Design> {
  mcpgen(cwd, "generate");
  mcpgen(cwd, "build");
  const { child, send, greeting } = await connect("dist/travel.mjs", cwd);
  const { result, frames } = await send("tools/list", {});
  const shown = z
    .array(z.object({ name: z.string(), description: z.string(), inputSchema: z.unknown() }))
    .parse(result["tools"]);
  const instructions = z.string().parse(greeting.result["instructions"]);
  return {
    name: "mcpgen",
    child,
    list: { written: [], read: [instructions, JSON.stringify(shown)], frames },
    async ask(question) {
      const reply = await send("tools/call", question);
      return {
        written: [JSON.stringify(question)],
        read: [textIn(reply.result)],
        frames: reply.frames,
      };
    },
    answerIn([text = ""], question) {
      const answer: unknown = JSON.parse(text);
      if (question.name === "get_weather") return answer;
      const { rows, total } = table.parse(answer);
      const items = rows.map(([id, name, category, low, high]) => ({
        id,
        name,
        category,
        price: { low, high },
      }));
      return { items, total };
    },
  };
}

async function bareSocket(cwd: string): Promise<Design> {
  const script = await transpile("bench/story/socket.ts", join(cwd, "socket.mjs"));
  const child = spawn(process.execPath, [script], { cwd, stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => child.kill());
  const [address] = await once(createInterface({ input: child.stdout }), "line");
  const { port } = z.object({ port: z.number() }).parse(JSON.parse(String(address)));
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  await once(socket, "open");
  return {
    name: "Bare WebSocket",
    child,
    list: { written: [], read: [], frames: [] },
    async ask({ name, arguments: given }) {
      const request = JSON.stringify({ op: name, ...given });
      socket.send(request);
      const [frame] = await once(socket, "message");
      const reply = textOfFrame(frame);
      return { written: [request], read: [reply], frames: [request, reply] };
    },
    answerIn: ([text = ""]): unknown => JSON.parse(text),
  };
}

/** Starts the three servers on one copy of the travel example. */
export async function startDesigns(): Promise<Design[]> {
  const files = ["specs/travel.yaml", "specs/data/hotels.json", "specs/data/weather.json"];
  const cwd = temporaryProject(
    Object.fromEntries(files.map((path) => [path, readFileSync(path, "utf8")])),
  );
  return [await resources(cwd), await generated(cwd), await bareSocket(cwd)];
}
