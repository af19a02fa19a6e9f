import type { ContentBlock, ReadResourceResult } from "@modelcontextprotocol/client";
import { z } from "zod";
import { countTextTokens } from "../cost/tokens.js";
import { CannotRunError } from "../diagnostics/diagnostic.js";
import { errorCodes } from "../runtime/common/errors.js";
import { discoveryNames } from "../runtime/discovery/names.js";
import { isJson, isValues, type Values } from "../runtime/values/json.js";
import { exampleOf } from "./example.js";
import {
  type Actions,
  type CallResult,
  type Part,
  type Rendered,
  uncertainWrite,
} from "./protocol.js";
import { rehearse } from "./rehearsal.js";
import type { Run } from "./run.js";
import type { Session } from "./session.js";

type Action<Output> = (session: Session, body: unknown, signal: AbortSignal) => Promise<Output>;

function action<Input, Output>(
  schema: z.ZodType<Input>,
  work: (session: Session, input: Input, signal: AbortSignal) => Output | Promise<Output>,
): Action<Output> {
  return async (session, body, signal) => {
    const { data, error } = schema.safeParse(body);
    if (error) throw new CannotRunError(z.prettifyError(error));
    return work(session, data, signal);
  };
}

const [text, texts] = [z.string(), z.record(z.string(), z.string())];
const values = z.custom<Values>((it) => isJson(it) && isValues(it), "expected a JSON object");

/** The actions that the page can request. */
export const actions: { readonly [Name in keyof Actions]: Action<Actions[Name]["output"]> } = {
  call: action(z.object({ tool: text, input: values }), ({ run }, { tool, input }, signal) =>
    call(run, tool, input, signal),
  ),
  rehearse: action(
    z.object({
      tool: text,
      example: z.union([
        z.object({ input: values, expect: values }),
        z.object({ input: values, error: z.enum(errorCodes) }),
      ]),
      difference: text.optional(),
    }),
    async ({ run, cleanup }, candidate, signal) =>
      (await rehearse(run.build, candidate, cleanup, signal)) ?? null,
  ),
  read: action(z.object({ uri: text }), ({ run }, { uri }) =>
    measureParts(async () =>
      (await run.child.client.readResource({ uri })).contents.map((it) => partOf(it.uri, it)),
    ),
  ),
  prompt: action(z.object({ name: text, given: texts }), ({ run }, { name, given }) =>
    measureParts(async () => {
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

async function call(
  run: Run,
  name: string,
  input: Values,
  signal: AbortSignal,
): Promise<CallResult> {
  const { child, server, view, isWritten } = run;
  const isDispatcher =
    server.discovery === "on_demand" &&
    [discoveryNames.read, discoveryNames.write].some((it) => it === name);
  const target = view.tools.find((it) => it.name === (isDispatcher ? input["name"] : name));
  if (target?.obstacle !== undefined) throw new CannotRunError(target.obstacle);

  const isWrite = target !== undefined && !target.annotations.readOnlyHint;
  const start = performance.now() - child.waitedMs;
  const reply = await child.call(name, input, signal).catch((error: unknown) => {
    run.isWritten ||= isWrite;
    const { exitReason } = child.process;
    if (exitReason === undefined) throw error;
    const cause = child.isStopRequested ? "was replaced by a reload" : exitReason;
    const advice = isWrite ? ` ${uncertainWrite}` : "";
    throw new CannotRunError(`The server ${cause} during the call.${advice}`);
  });
  const ms = performance.now() - child.waitedMs - start;
  // A write to an API does not change the local copy. A call that timed out may still have written.
  const mayHaveWritten = !reply.isError || reply.text.startsWith("unavailable: ");
  run.isWritten ||= isWrite && target.apis.length === 0 && mayHaveWritten;
  const tool = server.tools.find((it) => it.name === name);
  const example = tool && exampleOf(tool, input, reply, { ...view, isWritten });
  return { ...reply, ms, tokens: countTextTokens(reply.text), example };
}

async function measureParts(work: () => Promise<Part[]>): Promise<Rendered> {
  const start = performance.now();
  const parts = await work();
  const ms = performance.now() - start;
  return { parts, ms, tokens: parts.reduce((sum, it) => sum + countTextTokens(it.text ?? ""), 0) };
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
