import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  isSpecType,
  type JSONRPCMessage,
  PROTOCOL_VERSION_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  type RequestId,
  SERVER_INFO_META_KEY,
} from "@modelcontextprotocol/server";
import { Memo } from "../common/memo.js";
import { isJson, isObject } from "../values/json.js";
import { callTool } from "./call.js";
import type { CallerContext } from "./caller-context.js";
import { modernRevision, type RequestInfo, revisionOf } from "./request.js";

// The SDK takes several times as long to dispatch a call as the store takes to answer it. So a call
// that is well formed and has nothing unusual goes straight to `callTool`. The SDK handles the
// rest.

export interface PlainCall {
  readonly id: RequestId;
  readonly name: string;
  readonly args: Record<string, unknown>;
  readonly meta: Record<string, unknown>;
  /** The call uses the protocol revision that has no handshake. */
  readonly isModern: boolean;
}

const envelopeKeys = [
  PROTOCOL_VERSION_META_KEY,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
];

const isId = (id: unknown): id is RequestId => typeof id === "string" || Number.isSafeInteger(id);
const hasOnly = (names: string[], known: string[]) => names.every((name) => known.includes(name));

export function plainCall(message: unknown): PlainCall | undefined {
  if (!isObject(message) || message["method"] !== "tools/call") return undefined;
  const { jsonrpc, id, params } = message;
  if (jsonrpc !== "2.0" || !isId(id) || !isObject(params) || Object.keys(message).length !== 4)
    return undefined;
  const { name, arguments: args = {}, _meta: meta = {} } = params;
  if (typeof name !== "string" || !isObject(args) || !isObject(meta)) return undefined;
  const reserved = Object.keys(meta).filter((key) => key.startsWith("io.modelcontextprotocol/"));
  const isModern = reserved.length > 0;
  const isPlain =
    hasOnly(Object.keys(params), ["name", "arguments", "_meta"]) &&
    (meta["progressToken"] === undefined || isId(meta["progressToken"])) &&
    (!isModern || (hasOnly(reserved, envelopeKeys) && hasEnvelope(meta)));
  return isPlain ? { id, name, args, meta, isModern } : undefined;
}

export function isPlainCall(message: unknown): message is JSONRPCMessage {
  return plainCall(message) !== undefined;
}

/** A client describes itself in the same words with each call, so the verdict is kept. */
const validClients = new Memo<boolean>();

function hasEnvelope(meta: Record<string, unknown>): boolean {
  const [capabilities, client] = [meta[CLIENT_CAPABILITIES_META_KEY], meta[CLIENT_INFO_META_KEY]];
  return (
    meta[PROTOCOL_VERSION_META_KEY] === modernRevision &&
    // `JSON.stringify` throws on a value that is nested very deeply.
    isJson([capabilities, client]) &&
    validClients.get(
      JSON.stringify({ capabilities, client }),
      () =>
        isSpecType.ClientCapabilities(capabilities) &&
        (client === undefined || isSpecType.Implementation(client)),
    )
  );
}

/** The part of a call's context that its transport provides. */
export interface Channel {
  /** The client information from the handshake, which only older clients perform. */
  readonly client: unknown;
  /** The revision of the protocol that an older client has agreed on. */
  readonly revision: unknown;
  readonly network: RequestInfo["network"];
  readonly header: RequestInfo["header"];
  /** Sends the notifications that precede the reply. */
  readonly notify: (message: JSONRPCMessage) => void;
}

/** The direct calls of one connection or session. */
export class DirectCalls {
  readonly #running = new Set<{ readonly id: RequestId; cancel?: () => void }>();

  /**
   * Returns undefined if the SDK must handle the call. The promise resolves to undefined if the
   * call is cancelled.
   */
  start<Store extends object>(
    callerContext: CallerContext<Store>,
    { id, name, args, meta, isModern }: PlainCall,
    channel: Channel,
  ): Promise<JSONRPCMessage | undefined> | undefined {
    const { catalog } = callerContext;
    const resolved = catalog.tools.has(name) && catalog.resolve(name, args);
    if (!resolved || resolved.tool.question) return undefined;
    const running: { id: RequestId; cancel?: () => void } = { id };
    this.#running.add(running);
    const requestInfo: RequestInfo = {
      id,
      method: "tools/call",
      revision: isModern ? modernRevision : revisionOf(channel.revision),
      network: channel.network,
      meta,
      header: channel.header,
      onCancel: (cancel) => (running.cancel = cancel),
      notify: (notification) => {
        if (this.#running.has(running)) channel.notify({ jsonrpc: "2.0", ...notification });
      },
    };
    const withEnvelope = (result: CallToolResult) =>
      isModern
        ? {
            resultType: "complete",
            _meta: { [SERVER_INFO_META_KEY]: callerContext.service.definition.info },
            ...result,
          }
        : result;
    const unlessCancelled = (reply: JSONRPCMessage) =>
      this.#running.delete(running) ? reply : undefined;
    return callTool(
      callerContext,
      resolved,
      requestInfo,
      meta[CLIENT_INFO_META_KEY] ?? channel.client,
      unexpectedConfirmation,
    ).then(
      (result) => unlessCancelled({ jsonrpc: "2.0", id, result: withEnvelope(result) }),
      (cause: unknown) => unlessCancelled({ jsonrpc: "2.0", id, error: errorOf(cause) }),
    );
  }

  /** Cancels a call if the message is a cancellation, and ignores any other message. */
  handleCancellation(message: unknown): void {
    if (!isObject(message) || message["method"] !== "notifications/cancelled") return;
    const id = isObject(message["params"]) ? message["params"]["requestId"] : undefined;
    if (isId(id)) this.cancel(id);
  }

  /** Cancels the call with this id, or all calls if there is no id. */
  cancel(id?: RequestId): void {
    for (const running of this.#running)
      if ((id ?? running.id) === running.id && this.#running.delete(running)) running.cancel?.();
  }
}

function unexpectedConfirmation(): never {
  throw new Error("A tool without confirmation asked for one");
}

/** A handler may throw the SDK's own error. */
function errorOf(cause: unknown): { code: number; message: string; data?: unknown } {
  return cause instanceof ProtocolError
    ? { code: cause.code, message: cause.message, data: cause.data }
    : { code: ProtocolErrorCode.InternalError, message: "Internal error" };
}
