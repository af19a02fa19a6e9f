import { readdirSync } from "node:fs";
import { fixture } from "./project.js";

export const pages = [
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

/** A page's fenced blocks in order, each with the text that leads up to it. */
export function fences(page) {
  return [...fixture(page).matchAll(/(.*?)^( *)```(\w*)\n(.*?)^\2```$/gms)].map(
    ([, lead, indent, language, text]) => ({
      lead,
      language,
      text: text.replace(new RegExp(`^${indent}`, "gm"), ""),
    }),
  );
}

export function blocks(page, language) {
  return fences(page)
    .filter((it) => it.language === language)
    .map(({ text }) => text);
}

/** A block's shell commands without their comments, each with what the page says that it prints. */
export function commandsIn({ language, text }) {
  if (language === "console")
    return text
      .split(/^\$ /m)
      .slice(1)
      .map((step) => /(?<line>.*)\n(?<printed>[^]*)/.exec(step).groups);
  if (!["sh", "bash", "shell"].includes(language)) return [];
  return text
    .replaceAll("\\\n", "")
    .split("\n")
    .map((line) => ({ line: line.replace(/(?:^|\s+)# .*/, ""), printed: "" }))
    .filter(({ line }) => line !== "");
}
