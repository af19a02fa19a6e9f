import type { ContentBlock, ReadResourceResult } from "@modelcontextprotocol/client";
import { z } from "zod";
import { tokensIn } from "../cost/tokens.js";
import { CannotRun } from "../diagnostics/diagnostic.js";
import { discoveryNames } from "../runtime/discovery/names.js";
import { isJson, isValues, type Values } from "../runtime/values/json.js";
import { patiently } from "./child.js";
import { exampleOf } from "./example.js";
import type { Actions, Called, Part, Rendered } from "./protocol.js";
import type { Run } from "./run.js";
import type { Session } from "./session.js";

type Action<Output> = (session: Session, body: unknown, signal: AbortSignal) => Promise<Output>;

function action<Input, Output>(
  schema: z.ZodType<Input>,
  work: (session: Session, input: Input, signal: AbortSignal) => Output | Promise<Output>,
): Action<Output> {
  return async (session, body, signal) => {
    const { data, error } = schema.safeParse(body);
    if (error) throw new CannotRun(z.prettifyError(error));
    return work(session, data, signal);
  };
}

const [text, texts] = [z.string(), z.record(z.string(), z.string())];
const values = z.custom<Values>((it) => isJson(it) && isValues(it), "expected a JSON object");

/** All that the page can ask for. */
export const actions: { readonly [Name in keyof Actions]: Action<Actions[Name]["output"]> } = {
  call: action(z.object({ tool: text, input: values }), ({ run }, { tool, input }, signal) =>
    call(run, tool, input, signal),
  ),
  read: action(z.object({ uri: text }), ({ run }, { uri }) =>
    rendered(async () =>
      (await run.child.client.readResource({ uri })).contents.map((it) => partOf(it.uri, it)),
    ),
  ),
  prompt: action(z.object({ name: text, given: texts }), ({ run }, { name, given }) =>
    rendered(async () => {
      const { messages } = await run.child.client.getPrompt({ name, arguments: given });
      return messages.map(({ role, content }) => messagePart(role, content));
    }),
  ),
  complete: action(
    z.object({ of: z.enum(["resource", "prompt"]), owner: text, name: text, given: texts }),
    async ({ run }, { of, owner, name, given: { [name]: value = "", ...others } }) => {
      const { completion } = await run.child.client.complete({
        ref:
          of === "prompt"
            ? { type: "ref/prompt", name: owner }
            : { type: "ref/resource", uri: owner },
        argument: { name, value },
        context: { arguments: others },
      });
      return completion.values;
    },
  ),
  subscribe: action(
    z.object({ uri: text, isOn: z.boolean() }),
    ({ run, subscriptions }, { uri, isOn }) => subscriptions.set(run.child.client, uri, isOn),
  ),
  answer: action(z.object({ id: z.number(), isYes: z.boolean() }), ({ questions }, { id, isYes }) =>
    questions.answer(id, isYes),
  ),
  restart: action(z.unknown(), (session) => session.restart()),
  clear: action(z.unknown(), ({ traffic }) => traffic.clear()),
};

async function call(run: Run, name: string, input: Values, signal: AbortSignal): Promise<Called> {
  const { child, server, view, isFresh } = run;
  const isDispatcher =
    server.discovery === "on_demand" &&
    [discoveryNames.read, discoveryNames.write].some((it) => it === name);
  const reached = view.tools.find((it) => it.name === (isDispatcher ? input["name"] : name));
  if (reached?.obstacle !== undefined) throw new CannotRun(reached.obstacle);

  const start = performance.now() - child.waitedMs;
  // `callTool` would first compile the output schema, which takes longer than most calls.
  const {
    content,
    structuredContent,
    isError = false,
  } = await child.client.request(
    { method: "tools/call", params: { name, arguments: input } },
    { ...patiently, signal },
  );
  const ms = performance.now() - child.waitedMs - start;
  if (!isError && !reached?.annotations.readOnlyHint) run.isFresh = false;
  const outcome = {
    text: content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n"),
    result:
      isJson(structuredContent) && isValues(structuredContent) ? structuredContent : undefined,
  };
  const tool = server.tools.find((it) => it.name === name);
  const example = tool && exampleOf(tool, input, outcome, isFresh);
  return { ...outcome, isError, ms, tokens: tokensIn(outcome.text), example };
}

async function rendered(work: () => Promise<Part[]>): Promise<Rendered> {
  const start = performance.now();
  const parts = await work();
  const ms = performance.now() - start;
  return { parts, ms, tokens: parts.reduce((sum, it) => sum + tokensIn(it.text ?? ""), 0) };
}

function partOf(label: string, contents: ReadResourceResult["contents"][number]): Part {
  const body = "text" in contents ? { text: contents.text } : { blob: contents.blob };
  return { label, mimeType: contents.mimeType, ...body };
}

function messagePart(role: string, content: ContentBlock): Part {
  if (content.type === "resource")
    return partOf(`${role} · ${content.resource.uri}`, content.resource);
  if ("data" in content) return { label: role, mimeType: content.mimeType, blob: content.data };
  return {
    label: role,
    mimeType: undefined,
    text: content.type === "text" ? content.text : content.uri,
  };
}
