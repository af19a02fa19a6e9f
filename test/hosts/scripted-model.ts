import { upstream } from "../support/upstream.js";

/** What OpenAI's API refuses a conversation for, and vLLM's refusal of arguments that do not parse. */
export function faultOf({ model, messages, tools }) {
  if (typeof model !== "string" || !messages?.length) return "model and messages are required";
  if (tools?.length === 0) return "tools is empty";
  for (const { type, function: it } of tools ?? [])
    if (type !== "function" || !/^[\w-]{1,64}$/.test(it.name) || it.parameters.type !== "object")
      return "invalid tool";
  const open = new Set();
  for (const { role, content, tool_calls: calls, tool_call_id: answered } of messages) {
    if (!["system", "user", "assistant", "tool"].includes(role)) return "invalid role";
    if (typeof content !== "string" && !(calls && content === null)) return "invalid content";
    if (role === "tool" && !open.delete(answered)) return "a tool message answers no call";
    if (role !== "tool" && open.size > 0) return "a call has no tool message";
    if (calls && (calls.length === 0 || role !== "assistant")) return "invalid tool_calls";
    for (const { id, type, function: it } of calls ?? []) {
      if (!id || open.has(id) || type !== "function") return "invalid call";
      try {
        JSON.parse(it.arguments);
      } catch {
        return "arguments are not JSON";
      }
      open.add(id);
    }
  }
  return open.size > 0 ? "a call has no tool message" : undefined;
}

/** An assistant's message with these calls, each `[name, arguments, id]`. */
export function calling(...calls) {
  return {
    content: null,
    tool_calls: calls.map(([name, args, id = `id_${name}`]) => ({
      id,
      type: "function",
      function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
    })),
  };
}

/** A chat endpoint. Each turn is a message or makes one from the conversation; the last is repeated. */
export async function scriptedModel(...turns) {
  const conversations = [];
  const api = await upstream((response, { url, body }) => {
    const send = (status, json) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(json));
    if (url !== "/v1/chat/completions") return send(404, { error: { message: "No such path" } });
    const request = JSON.parse(body);
    const fault = faultOf(request);
    if (fault) return send(400, { error: { message: fault, type: "invalid_request_error" } });
    conversations.push(request);
    const turn = turns.length > 1 ? turns.shift() : turns[0];
    const message = {
      role: "assistant",
      ...(typeof turn === "function" ? turn(request.messages) : turn),
    };
    return send(200, {
      choices: [
        { index: 0, message, finish_reason: message.tool_calls?.length ? "tool_calls" : "stop" },
      ],
      usage: { prompt_tokens: 100 * request.messages.length, completion_tokens: 7 },
    });
  });
  const results = () =>
    conversations
      .at(-1)
      .messages.filter(({ role }) => role === "tool")
      .map(({ content }) => content);
  return {
    baseUrl: `${api.url}/v1`,
    model: "scripted",
    requests: api.requests,
    conversations,
    results,
  };
}
