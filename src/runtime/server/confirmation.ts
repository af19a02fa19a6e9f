import { createHash } from "node:crypto";
import {
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { ToolError } from "../common/errors.js";
import { isObject } from "../values/json.js";

/**
 * Ends a call with a question that the client answers in a later call, or with a protocol error.
 */
export class ConfirmationPending extends Error {
  readonly #reply: InputRequiredResult | ProtocolError;

  constructor(reply: InputRequiredResult | ProtocolError) {
    super("The confirmation is pending");
    this.#reply = reply;
  }

  reply(): InputRequiredResult {
    if (this.#reply instanceof ProtocolError) throw this.#reply;
    return this.#reply;
  }
}

/** Returns only if the person has confirmed this exact question for these exact arguments. */
export function requireConfirmation(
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
  const [argsDigest, questionDigest] = [digest(JSON.stringify(args)), digest(question)];
  const state: unknown = mcpReq.requestState();
  if (
    state !== undefined &&
    !(
      typeof state === "string" &&
      state.startsWith(argsDigest) &&
      state.length === argsDigest.length + questionDigest.length
    )
  ) {
    throw new ConfirmationPending(
      new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        "The requestState is not the one that this call was given.",
      ),
    );
  }
  // If the record has changed since it was shown, the question has too, and is asked again.
  const requestState = argsDigest + questionDigest;
  const answer = inputResponse(mcpReq.inputResponses, "confirm");
  if (answer.kind === "elicit" && answer.action !== "accept") {
    throw new ToolError(
      "forbidden",
      "The person did not confirm. Nothing was changed; do not try again unless they ask.",
    );
  }
  if (answer.kind === "elicit" && state === requestState) return;
  const confirm = inputRequired.elicit({
    message: question,
    requestedSchema: { type: "object", properties: {} },
  });
  throw new ConfirmationPending(inputRequired({ inputRequests: { confirm }, requestState }));
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 16);
}
