import type { Rendered } from "../../src/dev/protocol.js";
import { createKeyedState, type Outcome, toOutcome } from "../hooks.js";

export interface Answer {
  /** What was requested. The form may have changed since. */
  readonly requested: string;
  /** The number of the server run that answered. */
  readonly run: number;
  readonly outcome: Outcome<Rendered>;
}

type Given = Record<string, string>;

/** Makes a hook that keeps the form and the latest answer of each resource or prompt. */
export function createAnswerState() {
  const useKeyed = createKeyedState<{ given: Given; requests: number; answer?: Answer }>({
    given: {},
    requests: 0,
  });
  return function useAnswer(name: string, run: number) {
    const [{ given, answer }, update, latest] = useKeyed(name);
    const show = async (requested: string, reply: Promise<Rendered>) => {
      const requests = latest().requests + 1;
      update({ requests });
      const outcome = await toOutcome(reply);
      // A slow reply must not replace the reply to a later request.
      if (latest().requests === requests) update({ answer: { requested, run, outcome } });
    };
    return { given, answer, show, setGiven: (it: Given) => update({ given: it }) };
  };
}
