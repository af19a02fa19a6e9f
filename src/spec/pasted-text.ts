import type { Diagnostic } from "../diagnostics/diagnostic.js";

// A spec that was copied from a web page or a chat has faults that YAML's own errors do not name.

const fence = /^```.*/m;
/** A space that YAML takes for text, where it would have indented or separated. */
const falseSpace = /(?:^|[:,-] *)([\u00a0\u2000-\u200b\u202f\u3000])/m;

/** Returns an error in a spec's text, with its cause if that is such a fault. */
export function withPasteFault(diagnostic: Diagnostic): Diagnostic {
  const { code, location } = diagnostic;
  if (!location?.excerpt) return diagnostic;
  const { text, start, end } = location.excerpt;
  const line = code === "syntax" ? fence.exec(text) : null;
  if (line) {
    const excerpt = { text, start: line.index, end: line.index + line[0].length };
    return {
      code,
      location: { ...location, excerpt },
      message: "this line is a Markdown code fence, not YAML",
      hint: "keep only what is between the fences",
    };
  }
  const isAboutForm = [
    "syntax",
    "unknown-key",
    "unknown-name",
    "unknown-type",
    "invalid-name",
    "invalid-value",
  ].includes(code);
  const [, space] = (isAboutForm && falseSpace.exec(text.slice(start, end))) || [];
  if (space === undefined) return diagnostic;
  const number = space.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  const name = space === "\u00a0" ? "a no-break space" : "a special space";
  return { ...diagnostic, hint: `it has ${name} (U+${number}); type a plain one in its place` };
}
