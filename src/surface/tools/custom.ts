import type { CustomTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import { anyResult, objectOf } from "../../runtime/tools/custom.js";
import { legendOf, type Wording } from "../wording.js";

export function describeCustom({ output, writes, description }: CustomTool): Wording {
  return {
    // The author's description says what comes back, in the author's language.
    sentences: [
      output && description === undefined && `Returns ${joinList(Object.keys(output), "and")}.`,
      output && legendOf(output),
    ],
    needsDescription: true,
    // What the handler does is not known, so only what `writes` promises is claimed.
    annotations: {
      readOnlyHint: !writes,
      destructiveHint: writes,
      idempotentHint: !writes,
      openWorldHint: true,
    },
    output: output ? objectOf<object>(output) : anyResult(),
  };
}
