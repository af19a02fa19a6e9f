import { createHash } from "node:crypto";
import {
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { ToolError } from "../errors.js";
import { isObject } from "../values/json.js";

/** Ends a call that the client will make again, with the person's answer. */
export class Unanswered extends Error {
  readonly result: InputRequiredResult;

  constructor(result: InputRequiredResult) {
    super("The person has not been asked yet");
    this.result = result;
  }
}

/** Returns only if the person has said yes to this very question, about these very arguments. */
export function requireYes(
  question: string,
  args: unknown,
  { mcpReq }: ServerContext,
  capabilities: unknown,
): void {
  const elicitation = isObject(capabilities) ? capabilities["elicitation"] : undefined;
  if (!isObject(elicitation) || (elicitation["url"] && !elicitation["form"])) {
    throw new ToolError(
      "forbidden",
      "This tool needs a person's confirmation, and this client cannot ask for it. Nothing was changed.",
    );
  }
  // If the record has changed since it was shown, the question has too, and is asked again.
  const requestState = createHash("sha256")
    .update(JSON.stringify([question, args]))
    .digest("base64url")
    .slice(0, 22);
  const answer = inputResponse(mcpReq.inputResponses, "confirm");
  if (answer.kind === "elicit" && answer.action !== "accept") {
    throw new ToolError(
      "forbidden",
      "The person did not confirm. Nothing was changed; do not try again unless they ask.",
    );
  }
  if (answer.kind === "elicit" && mcpReq.requestState() === requestState) return;
  const confirm = inputRequired.elicit({
    message: question,
    requestedSchema: { type: "object", properties: {} },
  });
  throw new Unanswered(inputRequired({ inputRequests: { confirm }, requestState }));
}
