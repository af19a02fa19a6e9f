// This entry point needs yaml.
export { yaml } from "../data/yaml.js";
