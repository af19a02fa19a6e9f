import { strToU8, zipSync } from "fflate";

const escaped = (text) => text.replace(/[&<>"]/g, (it) => `&#${it.charCodeAt(0)};`);

/** A stored number with a format: a built-in one's id, or a code. */
export const formatted = (stored, format) => ({ stored, format });
export const formula = (text, stored, type) => ({ formula: text, stored, type });
export const error = (stored) => ({ stored, type: "e" });

/**
 * The parts of a workbook. A sheet is its rows, or `{ rows, merged, state, hiddenRows, hiddenColumn }`.
 * A cell is a text, a number, a boolean, null, `{ xml }`, or what the functions above return.
 */
export function workbookParts(sheets, { settings = "", calculation = "" } = {}) {
  const [texts, formats] = [[], [0]];
  const indexIn = (all, item) => (all.includes(item) ? all.indexOf(item) : all.push(item) - 1);
  const cellXml = (cell, address) => {
    if (cell === null) return "";
    if (cell.xml) return cell.xml;
    if (typeof cell === "string")
      return `<c r="${address}" t="s"><v>${indexIn(texts, cell)}</v></c>`;
    if (typeof cell === "boolean") return `<c r="${address}" t="b"><v>${Number(cell)}</v></c>`;
    const {
      stored,
      format = 0,
      type = "n",
      formula: text,
    } = cell.constructor === Number ? { stored: cell } : cell;
    const content = `${text ? `<f>${escaped(text)}</f>` : ""}${stored === undefined ? "" : `<v>${stored}</v>`}`;
    return `<c r="${address}" t="${type}" s="${indexIn(formats, format)}">${content}</c>`;
  };
  const all = Object.entries(sheets).map(([name, sheet], at) => {
    const {
      rows,
      merged = [],
      state = "visible",
      hiddenRows = [],
      hiddenColumn,
    } = Array.isArray(sheet) ? { rows: sheet } : sheet;
    const data = rows.map((cells, row) => {
      const inner = cells.map((it, column) =>
        cellXml(it, String.fromCharCode(65 + column) + (row + 1)),
      );
      return `<row r="${row + 1}" hidden="${hiddenRows.includes(row + 1)}">${inner.join("")}</row>`;
    });
    const columns = hiddenColumn
      ? `<cols><col min="${hiddenColumn}" max="${hiddenColumn}" hidden="1"/></cols>`
      : "";
    const ranges = merged.map((it) => `<mergeCell ref="${it}"/>`).join("");
    const xml = `<worksheet>${columns}<sheetData>${data.join("")}</sheetData><mergeCells>${ranges}</mergeCells></worksheet>`;
    return { name, state, xml, part: `worksheets/sheet${at + 1}.xml` };
  });
  const links = (pairs) =>
    `<Relationships>${pairs.map(([type, target], at) => `<Relationship Id="r${at}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/${type}" Target="${target}"/>`).join("")}</Relationships>`;
  const idOf = (format, at) => (typeof format === "number" ? format : 164 + at);
  const codes = formats.map((it, at) =>
    typeof it === "number"
      ? ""
      : `<numFmt numFmtId="${idOf(it, at)}" formatCode="${escaped(it)}"/>`,
  );
  const listed = all.map(
    ({ name, state }, at) => `<sheet name="${escaped(name)}" state="${state}" r:id="r${at}"/>`,
  );
  return {
    "_rels/.rels": links([["officeDocument", "xl/workbook.xml"]]),
    "xl/workbook.xml": `<workbook><workbookPr ${settings}/><sheets>${listed.join("")}</sheets><calcPr ${calculation}/></workbook>`,
    "xl/_rels/workbook.xml.rels": links([
      ...all.map(({ part }) => ["worksheet", part]),
      ["styles", "/xl/styles.xml"],
      ["sharedStrings", "sharedStrings.xml"],
    ]),
    "xl/styles.xml": `<styleSheet><numFmts>${codes.join("")}</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs>${formats.map((it, at) => `<xf numFmtId="${idOf(it, at)}"/>`).join("")}</cellXfs></styleSheet>`,
    "xl/sharedStrings.xml": `<sst>${texts.map((it) => `<si><t>${escaped(it)}</t></si>`).join("")}</sst>`,
    ...Object.fromEntries(all.map(({ part, xml }) => [`xl/${part}`, xml])),
  };
}

export function zipped(parts, level = 6) {
  const entries = Object.entries(parts).map(([name, text]) => [name, strToU8(text)]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { level }));
}

export function workbook(sheets, options) {
  return zipped(workbookParts(sheets, options));
}
