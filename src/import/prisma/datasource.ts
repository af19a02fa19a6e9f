import type { Engine } from "../../database/engine.js";
import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import { allEngines } from "../../engines/index.js";
import { titlesOf } from "../../engines/keys.js";
import { engineOfUrl } from "../../engines/locations.js";
import { type Block, describePlace, fail } from "./syntax.js";

export function datasourceOf(blocks: readonly Block[], label: string): Block {
  if (blocks.length === 0) throw new CannotRunError(`${label} is empty`);
  const [first, second] = blocks.filter(({ kind }) => kind === "datasource");
  if (!first)
    throw new CannotRunError(
      `${label} has no \`datasource\` block, which names the kind of database`,
      "if the schema has several files, give their folder",
    );
  if (second)
    fail(
      second.place,
      "a schema has one `datasource`",
      `the other is at ${describePlace(first.place)}; give the path of one schema`,
    );
  return first;
}

/** A provider is named like its engine, or like the scheme of its URLs. */
export function engineOf({ settings, place }: Block): Engine {
  const provider = settings.get("provider");
  if (provider?.kind !== "string")
    fail(provider?.place ?? place, "the datasource needs a `provider` in double quotes");
  const { text } = provider;
  // Anything but a word may be a URL in the wrong place, with its password.
  if (!/^\w+$/.test(text)) fail(provider.place, "this is not the name of a provider");
  return (
    allEngines.find(({ name }) => name === text) ??
    engineOfUrl(`${text}://`) ??
    fail(
      provider.place,
      `the provider ${code(text)} is not supported`,
      `mcpgen serves a ${titlesOf(allEngines)} database`,
    )
  );
}
