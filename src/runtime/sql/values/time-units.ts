/** Each unit and field with its other spellings. */
const spellings = {
  microsecond: "microseconds us usec usecs usecond useconds",
  millisecond: "milliseconds ms msec msecs msecond mseconds",
  second: "seconds s sec secs",
  minute: "minutes m min mins",
  hour: "hours h hr hrs",
  day: "days d",
  week: "weeks w",
  month: "months mon mons",
  quarter: "qtr",
  year: "years y yr yrs",
  decade: "decades dec decs",
  century: "centuries c cent",
  millennium: "millennia mil mils",
};

const units = new Map(
  Object.entries(spellings).flatMap(([unit, others]) =>
    [unit, ...others.split(" ")].map((spelling) => [spelling, unit]),
  ),
);

/** The usual name of a unit. Any other word comes back in lower case. */
export function unitNamed(spelling: string): string {
  const known = units.get(spelling);
  if (known) return known;
  const word = spelling.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  return units.get(word) ?? word;
}
