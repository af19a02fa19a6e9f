import {
  type Attributes,
  context,
  type Histogram,
  metrics,
  propagation,
  SpanKind,
  SpanStatusCode,
  type TextMapGetter,
  trace,
  type Tracer,
} from "@opentelemetry/api";
import type { RequestInfo } from "./request.js";

type Carrier = Pick<RequestInfo, "meta" | "header">;

const traceFields = ["traceparent", "tracestate", "baggage"];

/** The protocol carries a trace in `_meta`, and HTTP in its headers. */
const getter: TextMapGetter<Carrier> = {
  keys: () => traceFields,
  get({ meta, header }, name) {
    const value = traceFields.includes(name) ? (meta?.[name] ?? header(name)) : undefined;
    return typeof value === "string" ? value : undefined;
  },
};

/** Identifies one request in traces and metrics. */
export interface TracedRequest {
  readonly method: string;
  /** URIs and arguments are never recorded, because they hold the caller's data. */
  readonly tool?: string | undefined;
  readonly carrier: Carrier;
}

/** Uses only OpenTelemetry's API, so it does nothing until the application registers an SDK. */
export class Telemetry {
  readonly #tracer: Tracer;
  readonly #duration: Histogram;

  constructor(server: string) {
    this.#tracer = trace.getTracer(server);
    this.#duration = metrics.getMeter(server).createHistogram("mcp.server.operation.duration", {
      unit: "s",
      advice: { explicitBucketBoundaries: [0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 30] },
    });
  }

  /**
   * `codeOf` returns the code of an error that `work` throws, or undefined if it is not a failure.
   */
  async trace<T>(
    { method, tool, carrier }: TracedRequest,
    work: () => Promise<T>,
    codeOf: (error: unknown) => string | undefined,
  ): Promise<T> {
    const attributes: Attributes = { "mcp.method.name": method };
    if (tool !== undefined) attributes["gen_ai.tool.name"] = tool;
    const parent = propagation.extract(context.active(), carrier, getter);
    const span = this.#tracer.startSpan(
      tool === undefined ? method : `${method} ${tool}`,
      { kind: SpanKind.SERVER, attributes },
      parent,
    );
    const start = performance.now();
    try {
      return await context.with(trace.setSpan(parent, span), work);
    } catch (error) {
      const code = codeOf(error);
      if (code !== undefined)
        span
          .setAttributes(Object.assign(attributes, { "error.type": code }))
          .setStatus({ code: SpanStatusCode.ERROR });
      throw error;
    } finally {
      span.end();
      this.#duration.record((performance.now() - start) / 1000, attributes);
    }
  }
}
