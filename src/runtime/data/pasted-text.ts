import type { Finding } from "../values/data-node.js";

// Text that was copied from a web page or a chat has faults that a parser's own errors do not name.

const fence = /^```.*/m;
/** A space that a parser takes for text, where it would have indented or separated. */
const falseSpace = /(?:^|[:,-] *|^ +)([\u00a0\u2000-\u200b\u202f\u3000])/m;

/** Finds a Markdown code fence in a text that did not parse. */
export function fenceIn(text: string): Finding | undefined {
  const line = fence.exec(text);
  if (!line) return undefined;
  return {
    at: { start: line.index, end: line.index + line[0].length },
    message: "this line is a Markdown code fence; keep only what is between the fences",
  };
}

/** Returns advice if a piece of text that did not parse has a space that is not a plain one. */
export function falseSpaceAdvice(text: string): string | undefined {
  const [, space] = falseSpace.exec(text) ?? [];
  if (space === undefined) return undefined;
  const number = space.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  const name = space === "\u00a0" ? "a no-break space" : "a special space";
  return `it has ${name} (U+${number}); type a plain one in its place`;
}
