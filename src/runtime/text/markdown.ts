/** Text that Markdown shows as it is, on one line: in a list item, a heading or a table's cell. */
export function markdownCell(text: string): string {
  const escaped = text.replace(/[\\`*<>[\]|~&$]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, "\\$&");
  return escaped.replace(/\r?\n|\r/g, "<br>");
}
