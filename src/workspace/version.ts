import { createRequire } from "node:module";
import { isObject } from "../runtime/values/json.js";

export const ownManifest: unknown = createRequire(import.meta.url)("../../package.json");

export const ownVersion = isObject(ownManifest) ? String(ownManifest["version"]) : "";
