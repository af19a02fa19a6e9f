import type { Call } from "../context.js";
import { retryAdvice, StartError, ToolError } from "../errors.js";
import { type Contents, resolveUri } from "../resources/catalog.js";
import type { Prompt } from "../resources/prompt.js";
import type { Resource } from "../resources/resource.js";
import { Subscriptions } from "../resources/subscriptions.js";
import { unlessAborted } from "../signals.js";
import { type Backend, readOnly } from "../store/backend.js";
import { series } from "../text/wording.js";
import { type Discovery, fullList, type Menu } from "../tools/menu.js";
import type { Tool } from "../tools/tool.js";
import type { Values } from "../values/json.js";

export interface ServerDefinition<Store> {
  readonly info: {
    readonly name: string;
    readonly version: string;
    readonly title?: string;
    readonly description?: string;
  };
  readonly instructions: string;
  readonly limits: {
    /** The most characters in one result. */
    readonly resultChars: number;
    readonly timeoutMs: number;
  };
  readonly tools: readonly Tool<Store>[];
  readonly toolsets?: { readonly [name: string]: readonly Tool<Store>[] };
  /** Default: every tool is listed. */
  readonly discovery?: Discovery;
  readonly resources?: readonly Resource<Store>[];
  readonly prompts?: readonly Prompt<Store>[];
}

/** What a server leaves out. */
export interface ServerOptions {
  /** Tools that write are neither listed nor callable. */
  readonly readOnly?: boolean | undefined;
  /** Only the tools of these toolsets are. */
  readonly toolsets?: readonly string[] | undefined;
}

/** One server's work, apart from the protocol. All of its connections share it. */
export class Service<Store extends object> {
  readonly definition: ServerDefinition<Store>;
  /** Those that are offered, by name. */
  readonly tools: ReadonlyMap<string, Tool<Store>>;
  readonly menu: Menu<Store>;
  /** It cannot write. */
  readonly reader: Store;
  readonly #backend: Backend<Store>;
  readonly #subscriptions: Subscriptions;
  readonly #inFlight = new Set<Promise<unknown>>();

  constructor(
    definition: ServerDefinition<Store>,
    backend: Backend<Store>,
    options: ServerOptions = {},
  ) {
    this.definition = definition;
    this.tools = new Map(
      offeredTools(definition, options).map((tool) => [tool.listing.name, tool]),
    );
    const offer = {
      tools: this.tools,
      toolsets: definition.toolsets ?? {},
      isReadOnly: options.readOnly ?? false,
    };
    this.menu = (definition.discovery ?? fullList)(offer);
    this.reader = readOnly(backend.store);
    this.#backend = backend;
    this.#subscriptions = new Subscriptions(backend.watch);
  }

  /** Runs a tool. One that writes runs in a transaction, which a throw or the signal rolls back. */
  async call(
    tool: Tool<Store>,
    args: Record<string, unknown>,
    call: Call,
    confirm: (question: string) => void,
  ): Promise<Values> {
    const { transaction, aroundCall, store: writer, storeFor, watch } = this.#backend;
    const input = tool.check(args);
    const work = async (store: Store) => {
      const context = { ...call, store };
      const next = async () => {
        const question = await tool.question(input, context);
        if (question !== undefined) confirm(question);
        return tool.run(input, context, this.definition.limits.resultChars);
      };
      return aroundCall ? aroundCall({ tool: tool.listing.name, input }, next, context) : next();
    };
    if (tool.listing.annotations.readOnlyHint)
      return unlessAborted(call.signal, work(storeFor ? readOnly(storeFor(call)) : this.reader));
    if (tool.isUpstream) return unlessAborted(call.signal, work(storeFor?.(call) ?? writer));
    const result = await (transaction
      ? transaction(work, call)
      : unlessAborted(call.signal, work(writer)));
    if (!watch) this.#subscriptions.changed();
    return result;
  }

  read(uri: string): Promise<Contents> {
    return this.#readerOf(uri)();
  }

  /** Returns the function that ends the subscription. The record need not exist yet. */
  subscribe(uri: string, listener: (uri: string) => void): () => void {
    return this.#subscriptions.add(uri, this.#readerOf(uri), listener);
  }

  /** Gives `work` a signal that also aborts when its time is up, and counts it as in flight. */
  async timed<T>(
    cancelled: AbortSignal,
    work: (signal: AbortSignal) => Promise<T>,
    tool?: Tool<Store>,
  ): Promise<T> {
    const { timeoutMs } = this.definition.limits;
    const controller = new AbortController();
    const advice = tool?.isUpstream
      ? retryAdvice(!tool.listing.annotations.readOnlyHint)
      : "Nothing in the store was changed, so a retry is safe for it.";
    const abort = (reason: string) => () =>
      controller.abort(new ToolError("unavailable", `The call ${reason}. ${advice}`));
    const timer = setTimeout(abort(`took longer than ${timeoutMs} ms`), timeoutMs);
    cancelled.addEventListener("abort", abort("was cancelled"), { once: true });
    const running = work(controller.signal);
    this.#inFlight.add(running);
    try {
      return await running;
    } finally {
      clearTimeout(timer);
      this.#inFlight.delete(running);
    }
  }

  /** Settles when nothing is in flight. */
  async idle(): Promise<void> {
    while (this.#inFlight.size > 0) await Promise.allSettled(this.#inFlight);
  }

  #readerOf(uri: string): () => Promise<Contents> {
    const { resources = [], limits } = this.definition;
    const read = resolveUri(resources, uri);
    return () => read(this.reader, limits.resultChars);
  }
}

function offeredTools<Store>(
  { tools, toolsets = {} }: ServerDefinition<Store>,
  options: ServerOptions,
): Tool<Store>[] {
  const chosen = options.toolsets?.flatMap((name) => {
    const known = Object.keys(toolsets);
    if (known.includes(name)) return toolsets[name] ?? [];
    throw new StartError(
      `This server has no toolset "${name}".${known.length > 0 ? ` Use ${series(known, "or")}.` : ""}`,
    );
  });
  return tools.filter(
    (tool) =>
      (chosen?.includes(tool) ?? true) &&
      (!options.readOnly || tool.listing.annotations.readOnlyHint),
  );
}
