import { posix } from "node:path";
import { Archive } from "./archive.js";
import { type CellContext, readCells } from "./cells.js";
import { damaged, WorkbookError } from "./error.js";
import { type Grid, gridOf } from "./grid.js";
import { type DateSystem, formatOf, type NumberFormat } from "./number-formats.js";
import { type Attributes, isTrue, RichText, unescaped, visitPart } from "./xml.js";

export interface Sheet {
  readonly name: string;
  readonly isHidden: boolean;
  /** Its part of the archive. */
  readonly part: string;
}

interface Link {
  readonly id: string | undefined;
  readonly type: string;
  readonly part: string;
}

let latest: WeakRef<Workbook> | undefined;

/** An .xlsx file. Its methods throw a `WorkbookError` if it cannot be read. */
export class Workbook {
  /** The sheets that have cells, which a chart's sheet does not. */
  readonly sheets: Sheet[] = [];
  readonly #bytes: Buffer;
  readonly #archive: Archive;
  readonly #links: readonly Link[];
  #dateSystem: DateSystem = 1900;
  #awaitsCalculation = false;
  #context: CellContext | undefined;

  /** The entities of one workbook are read in a row, and share its texts and formats. */
  static of(bytes: Uint8Array): Workbook {
    const known = latest?.deref();
    if (known && known.#bytes.equals(bytes)) return known;
    const workbook = new Workbook(Buffer.from(bytes));
    latest = new WeakRef(workbook);
    return workbook;
  }

  private constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.#archive = new Archive(bytes);
    const main = mainPartOf(this.#archive);
    this.#links = linksOf(this.#archive, main);
    const byId = new Map(this.#links.map((it) => [it.id, it]));
    visitPart(this.#archive, main, {
      open: (name, attributes) => {
        if (name === "workbookPr" && isTrue(attributes()["date1904"])) this.#dateSystem = 1904;
        if (name === "calcPr") this.#awaitsCalculation = isTrue(attributes()["fullCalcOnLoad"]);
        if (name === "sheet") this.#addSheet(attributes(), byId);
      },
    });
    if (this.sheets.length === 0) throw new WorkbookError("the file has no sheets");
  }

  gridOf({ part }: Sheet): Grid {
    this.#context ??= {
      texts: this.#sharedTexts(),
      formats: this.#formats(),
      dateSystem: this.#dateSystem,
      awaitsCalculation: this.#awaitsCalculation,
    };
    return gridOf(readCells(this.#archive, part, this.#context));
  }

  #addSheet(attributes: Attributes, links: ReadonlyMap<string | undefined, Link>): void {
    const name = unescaped(attributes["name"] ?? "");
    const [, id] = Object.entries(attributes).find(([key]) => key.endsWith(":id")) ?? [];
    const link = links.get(id);
    // The modules of old macros are listed as sheets without a part.
    if (!link && id) throw damaged(`it lacks the sheet ${name}`);
    const isHidden = (attributes["state"] ?? "visible") !== "visible";
    if (link?.type === "worksheet") this.sheets.push({ name, isHidden, part: link.part });
  }

  #partOf(type: string): string | undefined {
    return this.#links.find((it) => it.type === type)?.part;
  }

  #sharedTexts(): string[] {
    const [part, text] = [this.#partOf("sharedStrings"), new RichText()];
    const texts: string[] = [];
    if (part === undefined || !this.#archive.has(part)) return texts;
    visitPart(this.#archive, part, {
      open: (name) => text.open(name),
      close: (name, inner) => (name === "si" ? texts.push(text.take()) : text.close(name, inner)),
    });
    return texts;
  }

  /** Returns the number format of each cell style. */
  #formats(): NumberFormat[] {
    const part = this.#partOf("styles");
    if (part === undefined) return [];
    const [codes, ids]: [Map<number, string>, number[]] = [new Map(), []];
    // Named styles and conditional formats use the same elements, in other lists.
    let list = "";
    visitPart(this.#archive, part, {
      open(name, attributes) {
        if (name === "numFmts" || name === "cellXfs") list = name;
        const id = () => Number(attributes()["numFmtId"] ?? 0);
        if (list === "cellXfs" && name === "xf") ids.push(id());
        if (list === "numFmts" && name === "numFmt")
          codes.set(id(), unescaped(attributes()["formatCode"] ?? ""));
      },
      close: (name) => (list = name === list ? "" : list),
    });
    const formats = new Map([...new Set(ids)].map((id) => [id, formatOf(id, codes.get(id))]));
    return ids.flatMap((id) => formats.get(id) ?? []);
  }
}

function mainPartOf(archive: Archive): string {
  const refuse = (kind: string) =>
    new WorkbookError(`the file is ${kind}, which is not read; save it as .xlsx`);
  if (archive.has("content.xml")) throw refuse("an .ods workbook");
  if (archive.has("xl/workbook.bin")) throw refuse("an .xlsb workbook");
  if (archive.has("Index/Document.iwa")) throw refuse("a .numbers workbook");
  const main = linksOf(archive, "").find(({ type }) => type === "officeDocument");
  if (!main) throw new WorkbookError("the file is a zip archive, but not a workbook");
  return main.part;
}

/** Returns the parts that a part refers to. Those of "" are the archive's own. */
function linksOf(archive: Archive, part: string): Link[] {
  const folder = posix.dirname(part);
  const list = posix.join(folder, "_rels", `${posix.basename(part)}.rels`);
  const links: Link[] = [];
  if (part === "" && !archive.has(list)) return links;
  visitPart(archive, list, {
    open(name, attributes) {
      if (name !== "Relationship") return;
      const { Id: id, Type: type = "", Target: target = "" } = attributes();
      const path = posix.resolve("/", folder, unescaped(target)).slice(1);
      links.push({ id, type: posix.basename(type), part: path });
    },
  });
  return links;
}
