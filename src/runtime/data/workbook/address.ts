/** The extensions of the workbooks that can be read. The second kind may also hold macros. */
export const workbookExtensions = [".xlsx", ".xlsm"];

/** Splits `staff.xlsx#Sheet`. Elsewhere, a `#` is part of a file's or a sheet's name. */
export function splitSheet(text: string): { path: string; sheet: string | undefined } {
  const [, path = text, sheet] = /^(.*?\.xls[xm])#([^/\\]+)$/is.exec(text) ?? [];
  return { path, sheet };
}

/** Returns the name under which messages refer to a file, or to one of its sheets. */
export function withSheet(path: string, sheet: string | undefined): string {
  return sheet === undefined ? path : `${path}#${sheet}`;
}

/** Returns what to do with a spreadsheet in a format that is not read, by its name. */
export function otherWorkbookAdvice(path: string): string | undefined {
  const [extension] = /\.(?:xls|xlsb|ods|numbers)$/i.exec(path) ?? [];
  return extension && `${extension.toLowerCase()} workbooks are not read; save it as .xlsx`;
}
