import { writeFileSync } from "node:fs";
import { jsonText } from "../src/emit/text.js";
import { languageSchema } from "../src/spec/schema.js";

writeFileSync(new URL("../schema/spec.schema.json", import.meta.url), jsonText(languageSchema()));
