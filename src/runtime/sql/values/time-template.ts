/** A pattern such as `FMDDth`, or one character that stands for itself. */
export type TemplateItem =
  | {
      /** In upper case. */
      readonly name: string;
      /** As it is written, without what comes before and after it. */
      readonly spelling: string;
      readonly prefix: "FM" | "TM" | undefined;
      readonly suffix: string | undefined;
    }
  | { readonly name?: undefined; readonly character: string; readonly isQuoted: boolean };

/** All of PostgreSQL's, so that one that is not supported is not taken for text. The longer come first. */
const names =
  String.raw`A\.D\. A\.M\. AD AM B\.C\. BC CC DAY DDD DD DY D FF[1-6] FX HH24 HH12 HH IDDD ID IW
  IYYY IYY IY I J MI MM MONTH MON MS OF P\.M\. PM Q RM SSSSS SSSS SS TZH TZM TZ US WW W Y,YYY YYYY YYY YY Y`
    .split(/\s+/)
    .join("|");

const item = new RegExp(
  String.raw`(FM|fm|TM|tm)?(?:(Day|Dy|Month|Mon|${names}|${names.toLowerCase()})(TH|th|SP)?|"((?:\\.|[^"])*)"?|\\?(")|(.)|$)`,
  "gsu",
);

/** Splits a format of `to_char`, `to_date` or `to_timestamp`. */
export function templateItems(format: string): TemplateItem[] {
  return [...format.matchAll(item)].flatMap(
    ([, before, spelling, suffix, quoted, quote, other]): TemplateItem[] => {
      if (spelling) {
        const prefix = before === undefined ? undefined : /f/i.test(before) ? "FM" : "TM";
        return [{ name: spelling.toUpperCase(), spelling, prefix, suffix }];
      }
      const text = quoted?.replace(/\\(.)/gsu, "$1") ?? quote ?? other ?? "";
      return Array.from(text, (character) => ({ character, isQuoted: quoted !== undefined }));
    },
  );
}

/** The first pattern of a format that is not among `supported`. */
export function unsupportedPattern(format: string, supported: object): string | undefined {
  for (const item of templateItems(format)) {
    if (item.name === undefined) continue;
    if (item.prefix === "TM") return "TM";
    if (item.suffix === "SP") return "SP";
    if (!Object.hasOwn(supported, item.name)) return item.spelling;
  }
  return undefined;
}
