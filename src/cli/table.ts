/** Formats rows as lines with aligned columns. A column that holds a number is right-aligned. */
export function alignColumns(rows: readonly (readonly (string | number)[])[]): string[] {
  const columns = (rows[0] ?? []).map((_, at) => ({
    width: rows.reduce((widest, row) => Math.max(widest, String(row[at] ?? "").length), 0),
    isNumeric: rows.some((row) => typeof row[at] === "number"),
  }));
  return rows.map((row) =>
    columns
      .map(({ width, isNumeric }, at) =>
        String(row[at] ?? "")[isNumeric ? "padStart" : "padEnd"](width),
      )
      .join("  ")
      .trimEnd(),
  );
}
