// This entry point needs saxen.
export { workbookSheet } from "../data/workbook/reader.js";
