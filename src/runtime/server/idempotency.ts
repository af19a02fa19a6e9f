import type { Identity } from "../access/identity.js";
import { ToolError } from "../common/errors.js";
import type { TransactionDetails } from "../store/backend.js";
import { requestIdName } from "../tools/call-shape.js";
import { packImages, unpackImages } from "../tools/images.js";
import { isValues, type Values } from "../values/json.js";

/** Runs an idempotent tool, unless the caller has had its `request_id` answered. */
export async function runOnce(
  tool: string,
  { [requestIdName]: id, ...input }: Values,
  caller: Identity,
  details: Pick<TransactionDetails<unknown>, "runOnce">,
  run: () => Promise<Values>,
): Promise<{ result: Values; isRepeat: boolean }> {
  // Some hosts send "" for an argument that the model left out.
  if (typeof id !== "string" || id === "") return { result: await run(), isRepeat: false };
  if (!details.runOnce)
    throw new ToolError(
      "invalid_input",
      `${requestIdName}: this server's store cannot remember requests. Nothing was changed.`,
    );
  const request = { id, caller, call: [tool, input] };
  const { result, isRepeat } = await details.runOnce(request, async () => packImages(await run()));
  const unpacked = unpackImages(result);
  return { result: isValues(unpacked) ? unpacked : {}, isRepeat };
}
