/** Joins the parts of a hint, and leaves out those that do not apply. */
export function sentences(...all: (string | false | undefined)[]): string {
  return all.filter(Boolean).join(" ");
}
