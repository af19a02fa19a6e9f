/** Rows as lines with their columns under each other. A column that holds a number is set right. */
export function aligned(rows: readonly (readonly (string | number)[])[]): string[] {
  const columns = (rows[0] ?? []).map((_, at) => ({
    width: rows.reduce((most, row) => Math.max(most, String(row[at] ?? "").length), 0),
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
