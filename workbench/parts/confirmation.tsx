import { useLayoutEffect, useRef } from "preact/hooks";
import type { Question } from "../../src/dev/protocol.js";
import { send } from "../host.js";

/** Escape declines, and so does Enter until the focus is moved. */
export function Confirmation({ question: { id, message } }: { question: Question }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  const answer = (isYes: boolean) => () => send("answer", { id, isYes });
  return (
    <dialog ref={dialog} aria-labelledby="question" onCancel={answer(false)}>
      <h2 id="question">The server asks you to confirm</h2>
      <pre class="exact">{message}</pre>
      <div class="actions">
        <button autofocus onClick={answer(false)}>
          Decline
        </button>
        <button class="primary" onClick={answer(true)}>
          Confirm
        </button>
      </div>
    </dialog>
  );
}
