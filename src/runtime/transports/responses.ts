export function errorResponse(status: number, code: number, message: string): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status });
}

/** A stream whose client has left this much unread is ended. */
export const maxUnread = 2 ** 20;

/**
 * Returns the same response, and calls `ended` once its body is sent, its client disconnects or
 * `follow` ends it.
 */
export function onResponseEnd(
  response: Response,
  { signal }: Request,
  follow: ((end: () => void) => () => void) | undefined,
  ended: () => void,
): Response {
  if (!response.body || !response.headers.get("content-type")?.startsWith("text/event-stream")) {
    ended();
    return response;
  }
  const source = response.body.getReader();
  const stop = () => void source.cancel().catch(() => undefined);
  // The SDK queues events without a bound, so they are taken from it at once and counted here.
  const forward = async (stream: ReadableStreamDefaultController<Uint8Array>) => {
    // A comment at the start makes Node send the headers now, and not with the first event.
    stream.enqueue(Buffer.from(":\n\n"));
    for (let next = await source.read(); !next.done; next = await source.read()) {
      if ((stream.desiredSize ?? 0) <= 0)
        return stream.error(new Error("The client does not read its stream"));
      stream.enqueue(next.value);
    }
    return stream.close();
  };
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop, { once: true });
  const stopFollowing = follow?.(stop);
  const finish = () => {
    stopFollowing?.();
    signal.removeEventListener("abort", stop);
    stop();
    ended();
  };
  const body = new ReadableStream<Uint8Array>(
    {
      start: (stream) =>
        void forward(stream)
          .catch(() => undefined)
          .finally(finish),
      cancel: stop,
    },
    { highWaterMark: maxUnread, size: ({ length }) => length },
  );
  return new Response(body, response);
}
