import type { HttpTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import { listedReply, replyOf, wholeReply } from "../../runtime/tools/reply.js";
import { type Behaviour, legendOf, type Wording } from "../wording.js";

export function describeHttp({
  operation: { method },
  output,
  list,
  writes,
  format,
  description,
}: HttpTool): Wording {
  return {
    sentences: [
      output &&
        description === undefined &&
        `Returns ${list ? "a list of " : ""}${joinList(Object.keys(output), "and")}.`,
      output && legendOf(output),
    ],
    needsDescription: true,
    annotations: {
      readOnlyHint: !writes,
      // A POST often only adds, but nothing promises that.
      destructiveHint: writes,
      idempotentHint: !writes || method === "PUT" || method === "DELETE",
      openWorldHint: true,
    },
    output: output ? (list ? listedReply(output, { format }) : replyOf(output)) : wholeReply(),
  };
}

export function httpBehaviour({ operation, pick }: HttpTool): Behaviour {
  const { parameters = {}, ...request } = operation;
  return [
    ["request", JSON.stringify({ ...request, pick })],
    ...Object.entries(parameters).map(
      ([name, it]) => [`argument ${name}`, JSON.stringify(it)] as const,
    ),
  ];
}
