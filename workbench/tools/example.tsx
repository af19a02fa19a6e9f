import { useContext, useEffect, useState } from "preact/hooks";
import type { CallResult } from "../../src/dev/protocol.js";
import { request } from "../host.js";
import { Prose } from "../parts/common.js";
import { LiveRun } from "../parts/stale-badge.js";

type Offer = NonNullable<CallResult["example"]>;

type Verdict = { readonly yaml: string; readonly advice: string } | { readonly reason: string };

const verdicts = new WeakMap<Offer, Promise<Verdict>>();

/**
 * Resolves to the example once a rehearsal shows that it passes. Each is rehearsed once, and only
 * on request.
 */
function verdictOf(offer: Offer, isCurrent: boolean): Promise<Verdict> {
  // The spec may have changed since the call, even if only by adding this example.
  if (!isCurrent) return Promise.resolve({ reason: "This result is old. Call the tool again." });
  if ("reason" in offer) return Promise.resolve(offer);
  const verdict =
    verdicts.get(offer) ??
    request("rehearse", offer.candidate).then(
      (reason) => (reason === null ? offer : { reason }),
      (error: Error) => {
        verdicts.delete(offer);
        return { reason: error.message };
      },
    );
  verdicts.set(offer, verdict);
  return verdict;
}

interface Props {
  readonly offer: Offer;
  /** The number of the server run that gave the result. */
  readonly run: number;
}

export function CopyExample({ offer, run, show }: Props & { show: () => void }) {
  const isCurrent = useContext(LiveRun) === run;
  const [feedback, setFeedback] = useState<string>();
  useEffect(() => {
    // A timer that ran without feedback could erase the next one as soon as it appears.
    if (feedback === undefined) return undefined;
    const timer = setTimeout(() => setFeedback(undefined), 1500);
    return () => clearTimeout(timer);
  }, [feedback]);
  const copy = async () => {
    show();
    const verdict = await verdictOf(offer, isCurrent);
    if ("reason" in verdict) return;
    setFeedback(
      await navigator.clipboard.writeText(verdict.yaml).then(
        () => "Copied",
        // Some browsers allow copying only right after a click. The verdict is cached, so the next
        // click is fast enough.
        () => "Click again to copy",
      ),
    );
  };
  return (
    <button type="button" aria-live="polite" onClick={() => void copy()}>
      {feedback ?? "Copy as example"}
    </button>
  );
}

export function ExampleText({ offer, run }: Props) {
  const isCurrent = useContext(LiveRun) === run;
  const [known, setKnown] = useState<{ offer: Offer; verdict: Verdict }>();
  useEffect(() => {
    let isActive = true;
    void verdictOf(offer, isCurrent).then((verdict) => isActive && setKnown({ offer, verdict }));
    return () => void (isActive = false);
  }, [offer, isCurrent]);
  if (known?.offer !== offer) return <p class="none">Trying it as a contract test would…</p>;
  const { verdict } = known;
  if ("reason" in verdict)
    return (
      <p role="alert" class="callout warn">
        <strong>This call cannot be an example.</strong> <Prose text={verdict.reason} />
      </p>
    );
  return (
    <>
      <pre class="exact yaml" tabindex={0}>
        {verdict.yaml}
      </pre>
      <p class="help">
        <Prose text={verdict.advice} />
      </p>
    </>
  );
}
