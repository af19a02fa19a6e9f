/**
 * Escapes text so that Markdown shows it literally on one line: in a list item, heading or table
 * cell.
 */
export function markdownCell(text: string): string {
  const escaped = text.replace(/[\\`*<>[\]|~&$]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, "\\$&");
  return escaped.replace(/\r?\n|\r/g, "<br>");
}
