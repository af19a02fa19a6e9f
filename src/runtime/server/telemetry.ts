import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import {
  type Attributes,
  type Context,
  context,
  type Histogram,
  INVALID_SPAN_CONTEXT,
  type Link,
  metrics,
  propagation,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  type TextMapGetter,
  trace,
  type Tracer,
} from "@opentelemetry/api";
import { ToolError } from "../common/errors.js";
import { ConfirmationPending } from "./confirmation.js";
import { asProtocolError } from "./protocol-errors.js";
import type { RequestInfo } from "./request.js";

// The names and values here are those of OpenTelemetry's semantic conventions for MCP.

const traceFields = ["traceparent", "tracestate", "baggage"];

/** The protocol carries a trace in `_meta`, and HTTP in its headers. */
const getter: TextMapGetter<RequestInfo> = {
  keys: () => traceFields,
  get({ meta, header }, name) {
    const value = traceFields.includes(name) ? (meta?.[name] ?? header(name)) : undefined;
    return typeof value === "string" ? value : undefined;
  },
};

const networks = {
  stdio: { "network.transport": "pipe" },
  http: { "network.transport": "tcp", "network.protocol.name": "http" },
  websocket: { "network.transport": "tcp", "network.protocol.name": "websocket" },
};

export type Network = keyof typeof networks;

const bucketSeconds = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300];

/** These protocol errors are the caller's mistake, which a server does not count as a failure. */
const callerMistakes = [-32_700, -32_600, -32_601, -32_602, -32_002];

/**
 * What a request is about, as the spec names it. What the caller wrote is never recorded, because
 * it holds the caller's data and would give a metric a series for each typing mistake.
 */
export interface Subject {
  readonly tool?: string | undefined;
  readonly prompt?: string | undefined;
  /** Finds the resource's URI, or its template. Only a span that is recorded needs it. */
  readonly findResource?: () => string | undefined;
}

/** Uses only OpenTelemetry's API, so it does nothing until the application registers an SDK. */
export class Telemetry {
  readonly #tracer: Tracer;
  readonly #duration: Histogram;

  constructor(server: string) {
    this.#tracer = trace.getTracer(server);
    this.#duration = metrics.getMeter(server).createHistogram("mcp.server.operation.duration", {
      unit: "s",
      advice: { explicitBucketBoundaries: bucketSeconds },
    });
  }

  async trace<T>(request: RequestInfo, subject: Subject, work: () => T | Promise<T>): Promise<T> {
    const { method } = request;
    const attributes = sharedAttributes(request, subject);
    const target = subject.tool ?? subject.prompt;
    const parent = propagation.extract(context.active(), request, getter);
    const span = this.#tracer.startSpan(
      target === undefined ? method : `${method} ${target}`,
      { kind: SpanKind.SERVER, attributes, links: linksBeside(parent) },
      parent,
    );
    if (span.isRecording()) span.setAttributes(spanAttributes(request, subject));
    const start = performance.now();
    try {
      // Without an SDK and without a caller's trace, there is nothing to pass on to the work.
      const isIdle = parent === ROOT_CONTEXT && span.spanContext() === INVALID_SPAN_CONTEXT;
      return await (isIdle ? work() : context.with(trace.setSpan(parent, span), work));
    } catch (error) {
      span.setAttributes(Object.assign(attributes, errorAttributes(method, error)));
      // The message may quote the caller's data, so the status has none.
      if ("error.type" in attributes) span.setStatus({ code: SpanStatusCode.ERROR });
      throw error;
    } finally {
      span.end();
      this.#duration.record((performance.now() - start) / 1000, attributes);
    }
  }
}

/** The attributes of both the span and the histogram, each of which has only a few values. */
function sharedAttributes({ method, revision, network }: RequestInfo, { tool, prompt }: Subject) {
  const attributes: Attributes = { "mcp.method.name": method };
  if (method === "tools/call") attributes["gen_ai.operation.name"] = "execute_tool";
  if (tool !== undefined) attributes["gen_ai.tool.name"] = tool;
  if (prompt !== undefined) attributes["gen_ai.prompt.name"] = prompt;
  if (revision !== undefined) attributes["mcp.protocol.version"] = revision;
  return Object.assign(attributes, network && networks[network]);
}

function spanAttributes({ id, header }: RequestInfo, { findResource }: Subject): Attributes {
  const resource = findResource?.();
  const session = header("mcp-session-id");
  return {
    "jsonrpc.request.id": String(id),
    ...(typeof session === "string" && { "mcp.session.id": session }),
    ...(resource !== undefined && { "mcp.resource.uri": resource }),
  };
}

function errorAttributes(method: string, error: unknown): Attributes {
  if (error instanceof ConfirmationPending) return {};
  const own = error instanceof ToolError && { "mcpgen.error.code": error.code };
  if (own && method === "tools/call") return { ...own, "error.type": "tool_error" };
  const code: number =
    own || error instanceof ProtocolError
      ? asProtocolError(error).code
      : ProtocolErrorCode.InternalError;
  return {
    ...own,
    "rpc.status_code": String(code),
    ...(!callerMistakes.includes(code) && { "error.type": String(code) }),
  };
}

/** If the caller's trace replaces the span of the HTTP request as the parent, that span is linked. */
function linksBeside(parent: Context): Link[] {
  const ambient = trace.getSpanContext(context.active());
  return ambient && ambient.spanId !== trace.getSpanContext(parent)?.spanId
    ? [{ context: ambient }]
    : [];
}
