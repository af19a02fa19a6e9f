import { test } from "vitest";
import { expectRandomFilesKept, extensions, loadedBy } from "../support/data-files.js";

test.each(extensions)("any %s file gives a sound spec that loads each of its values", (extension) =>
  expectRandomFilesKept(extension, 20, (project) => loadedBy(project).item),
);
