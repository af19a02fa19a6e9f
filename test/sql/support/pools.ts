import { timeArguments, timePools } from "./time-pools.js";

const words = (text) => text.trim().split(/\s+/);

const integers = words(`
  0 1 -1 2 -2 3 4 5 -5 7 10 12 31 100 -100 255 9999 10000 32767 65536 1234567
  2147483647 -2147483648 2147483648 9007199254740993 9223372036854775807 -9223372036854775808
`).map(BigInt);

/** Awkward values of each type. */
export const pools = {
  boolean: [true, false],
  integer: integers,
  bigint: integers,
  numeric: words(`
    0 0.00 1 -1 1.0 1.00 2 3 -3 10 0.5 -0.5 1.5 2.5 -2.5 0.1 0.9 1.1 0.05 -0.004 0.0001 0.00009999 12.50 99.995
    -999.9 9999 10000 10001.0001 1234567.891 1.000000000000000000001 0.33333333333333333333 2147483647.5
    9223372036854775807.4 -9223372036854775808.5 123456789012345678901234567890.12 0.000000000000000000000000000007
  `),
  float: words(`
    0 -0 1 -1 2 3 10 0.5 -0.5 1.5 2.5 -2.5 0.1 0.30000000000000004 0.49999999999999994 1e-5 0.0001 3.141592653589793
    59.91 -122.42 180 1234567.891 33554448 2147483647.5 1e15 100000000000000.5 1000000000000005 123456789012345680
    9223372036854775808 1e23 3.5e38 1e-46 1e200 -1e-200 1.7976931348623157e308 5e-324
  `).map(Number),
  text: ["", " ", "  a b  ", "\t1\n", "it's a-b c_d 1st", "a\nb", "ΟΔΟΣ Σ"].concat(
    words(
      String.raw`a b A ab abc abcabc aaa a,b,,c , % _ \ $& é é Straße İı ǆǅ ᾳᾀ ŉ 😀 a😀b😀 ￥ 𐐨𐐀 日本語`,
    ),
  ),
  uuid: words(`
    00000000-0000-0000-0000-000000000000 a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
    9fffffff-ffff-ffff-ffff-ffffffffffff ffffffff-ffff-ffff-ffff-ffffffffffff
  `),
  ...timePools,
};

const numerals = ["", " 12 ", "\t-7\n", "1 2", "\u00a01"].concat(
  words(`
    0 -0 -0.0 +5 007 1. .5 . - 1.50 1e3 1.50E1 1e-3 1e e1 1e400 1e-400 4e-324 0e-400 1,000 1_000 0x10 0b1 0o7 --1 ١
    NaN nan Infinity -inf 2147483647 2147483648 -2147483648 9223372036854775807 9223372036854775808 abc
  `),
);

const likePatterns = [
  "",
  ...words(String.raw`
    % %% _ __ ___ a a% %a %a% %b%b% a_c _b% %_ %_b_ a%c %c%c A% abc%abc %ab_ \% \_ \\ \a% %😀 _😀% %😀_ %ß_ i% %σ
    \ a\ %\ %_\ a%_\ _%\ %a\
  `),
];

const regexes = [
  "",
  "a b",
  ...words(String.raw`
    a ^a c$ ^abc$ a.c a* a+ a?b .* ^.$ a{2} a{1,2} (a)(b) (.*)c ([a-c]+)(c?) [abc]+ [^a-c] []a] [^]a] [a-] [-a] \d+ \D \w+
    \W \s+ \S+ \. \\ \$ \ya \mb a\M \Aa c\Z [[:alpha:]]+ [[:upper:]] [[:digit:][:space:]] [\d_] [\]a] é ß 😀+ \n σ
    a|b (a|ab)(c|bc) (?:ab)+ (ab)* a*? a||b () ,+ ^\s*(\S+) (\w+)\s(\w+)$ } ]
  `),
];

const numberFormats = words(`
  9 0 999 000 099 990 9,999 9,999,999 0,000 999.99 990.00 9.9 999,990.99 9999999999.0000 999.09 999.90
`).flatMap((it) => [it, `FM${it}`]);

const degrees = [0, 0.0001, 10.75, -33.87, 59.91, 90, -90, 151.21, 180, -180];

const counts = [-2147483648, -7, -2, -1, 0, 1, 2, 3, 5, 20, 2147483647, 2147483648].map(BigInt);
const fractions = [0, 0.1, 0.25, 0.5, 0.75, 0.9, 1];

/**
 * Values that replace a parameter's pool, by an entry's id or else its name, and then by position.
 * Each parameter that must be a literal needs some.
 */
export const candidates = {
  ...Object.fromEntries(
    ["integer", "bigint", "numeric", "float"].map((type) => [`text::${type}`, { 0: numerals }]),
  ),
  "text::boolean": {
    0: ["", " TRUE ", ...words("t tr truer f False y yes n no o on of off 1 0 2 01")],
  },
  "text::uuid": {
    0: words(`
      A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11 {a0eebc999c0b4ef8bb6d6bb9bd380a11} a0ee-bc99-9c0b-4ef8-bb6d-6bb9-bd38-0a11
      {a0eebc999c0b4ef8bb6d6bb9bd380a11 a0eebc999c0b4ef8bb6d6bb9bd380a11- a0e-ebc999c0b4ef8bb6d6bb9bd380a11 a0eebc99
    `),
  },
  _numeric: { 1: [0n, 1n, 3n, 5n, 12n, 40n], 2: [0n, 1n, 2n, 6n] },
  "~~": { 1: likePatterns },
  "~~*": { 1: likePatterns },
  like_escape: { 0: [...likePatterns, "a!%!!\\!\\"], 1: ["", "!", "\\", "a", "😀", "ab"] },
  ...Object.fromEntries(
    ["~", "~*", "regexp_like", "substring(text,text)"].map((it) => [it, { 1: regexes }]),
  ),
  regexp_replace: {
    1: regexes,
    2: ["", "x", "<\\&>", "\\2\\1", "\\\\$&$1", "\\q\\"],
    3: ["", "g", "i", "gi"],
  },
  ...Object.fromEntries(
    ["integer", "bigint", "numeric", "float"].map((it) => [
      `to_char(${it},text)`,
      { 1: numberFormats },
    ]),
  ),
  distance_km: { 0: degrees, 1: degrees, 2: degrees, 3: degrees },
  // C libraries disagree about the capital of ß.
  upper: { 0: pools.text.filter((it) => !it.includes("ß")) },
  chr: { 0: [-1, 0, 1, 65, 233, 0xd800, 0xffff, 0x1f600, 0x10ffff, 0x110000].map(BigInt) },
  substr: { 1: counts, 2: counts },
  overlay: { 2: counts, 3: counts },
  split_part: { 1: ["", ",", "a", "aa", "😀", " "], 2: counts },
  ...Object.fromEntries(
    ["lpad", "rpad", "repeat"].map((name) => [name, { 1: counts.slice(0, -2) }]),
  ),
  ...Object.fromEntries(
    ["percentile_cont", "percentile_disc"]
      .flatMap((name) => [name, `_${name}_desc`])
      .map((name) => [name, { 1: fractions }]),
  ),
  ...timeArguments,
};

/** Their floats come from the C library, and may differ in the last bits. */
export const approximate = new Set(
  words("^ power pow cbrt exp ln log log10 sin cos tan cot asin acos atan atan2 corr"),
);
