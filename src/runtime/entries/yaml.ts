// It needs yaml.
export { yaml } from "../data/yaml.js";
