import type { Format } from "./options.js";

/** A command's module loads only when it runs, so that help and completion are quick. */
export function lazyHandler<Options extends object>(
  load: () => Promise<{ run: (options: Options) => Promise<number> }>,
) {
  return async (options: Options & { format?: Format | "markdown" }): Promise<void> => {
    try {
      process.exitCode = await (await load()).run(options);
    } catch (error) {
      await fail(error, options.format === "markdown" ? "text" : options.format);
    }
  };
}

export async function fail(error: unknown, format: Format = "text"): Promise<void> {
  process.exitCode = (await import("./report.js")).printFailure(format, error);
}
