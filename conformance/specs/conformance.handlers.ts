import { setTimeout as sleep } from "node:timers/promises";

export const tools = {
  test_simple_text: () => "A text.",
  test_error_handling() {
    throw new Error("It always fails");
  },
  async test_tool_with_progress(_, { progress }) {
    for (const done of [0, 50, 100]) {
      progress(done, 100);
      await sleep(50);
    }
  },
  test_logging_tool: (_, { log }) => log.info("Called"),
  test_streaming_elicitation: () => "confirmed",
  test_input_required_result_elicitation: () => "confirmed",
  test_input_required_result_request_state: () => "confirmed",
  test_input_required_result_tampered_state: () => "confirmed",
};
