export function errorResponse(status: number, code: number, message: string): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status });
}

/** The same response, with `ended` called once its body has been sent or its client has gone. */
export function untilEnded(response: Response, { signal }: Request, ended: () => void): Response {
  if (!response.body || !response.headers.get("content-type")?.startsWith("text/event-stream")) {
    ended();
    return response;
  }
  // A comment at the start makes Node send the headers now, and not with the first event.
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
    start: (stream) => stream.enqueue(Buffer.from(":\n\n")),
  });
  response.body
    .pipeTo(writable, { signal, preventAbort: true })
    .catch(() => writable.close())
    .catch(() => undefined)
    .finally(ended);
  return new Response(readable, response);
}
