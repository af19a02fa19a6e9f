import type { Syntax } from "../../../database/catalog/expressions.js";

export const syntax: Syntax = { brackets: "array" };
