import { useEffect, useState } from "preact/hooks";
import type { Notice, ResourceView, ServerView, State } from "../../src/dev/protocol.js";
import { UriPattern } from "../../src/runtime/resources/uri.js";
import { formatTime } from "../format.js";
import { toOutcome } from "../hooks.js";
import { request } from "../host.js";
import { createAnswerState } from "../parts/answers.js";
import { Autocomplete } from "../parts/autocomplete.js";
import { Card, Empty, Failure } from "../parts/common.js";
import { ListDetail } from "../parts/list-detail.js";
import { RenderedCard } from "../parts/rendered.js";

const useResource = createAnswerState();

export function Resources({
  state,
  server,
  item,
}: {
  state: State;
  server: ServerView;
  item: string | undefined;
}) {
  const { resources } = server;
  const resource = resources.find(({ name }) => name === item) ?? resources[0];
  if (!resource)
    return (
      <Empty title="This server has no resources">
        Add <code>resources:</code> to the spec to give records or documents a URI.
      </Empty>
    );
  const entries = resources.map(({ name, uri }) => ({
    name,
    group: uri.includes("{") ? "Templates" : "Fixed",
  }));
  return (
    <ListDetail view="resources" entries={entries} chosen={resource.name}>
      <Resource key={resource.name} resource={resource} state={state} server={server} />
    </ListDetail>
  );
}

function Resource({
  resource,
  state,
  server,
}: {
  resource: ResourceView;
  state: State;
  server: ServerView;
}) {
  const { given, setGiven, answer, show } = useResource(resource.name, server.run);
  const [refusal, setRefusal] = useState<string>();
  const shown = answer?.requested;
  const pattern = new UriPattern(resource.uri);
  const names = pattern.variables;
  const isComplete = names.every((name) => given[name] || pattern.optional.includes(name));
  const uri = pattern.expand(given);
  const read = (requested: string) => show(requested, request("read", { uri: requested }));
  const subscribe = async (target: string, isOn: boolean) => {
    const done = await toOutcome(request("subscribe", { uri: target, isOn }));
    setRefusal("failure" in done ? done.failure : undefined);
    if (isOn && "value" in done) await read(target);
  };
  const notice = state.notices.find((it) => it.uri === shown)?.id;
  useEffect(() => {
    const target = names.length === 0 ? uri : shown;
    if (target !== undefined) void read(target);
  }, [notice, server.run]);

  const isSubscribed = state.subscriptions.includes(uri);
  return (
    <>
      <header class="about">
        <div class="headline">
          <h1>{resource.uri}</h1>
          {resource.mimeType && <span class="badge">{resource.mimeType}</span>}
        </div>
        {resource.description && <p>{resource.description}</p>}
      </header>
      <div class="panes">
        <div class="stack">
          <Card title="URI">
            <form
              onSubmit={(event) => {
                event.preventDefault();
                void read(uri);
              }}
            >
              {names.map((name) => (
                <Autocomplete
                  key={name}
                  of="resource"
                  owner={resource.uri}
                  argument={{ name }}
                  given={given}
                  onChange={setGiven}
                />
              ))}
              <code class="uri">{uri}</code>
              <div class="actions">
                <button class="primary" disabled={!isComplete}>
                  Read
                </button>
                <span class="spacer" />
                <button
                  type="button"
                  role="switch"
                  aria-checked={isSubscribed}
                  disabled={!isComplete}
                  onClick={() => void subscribe(uri, !isSubscribed)}
                >
                  Subscribe
                </button>
              </div>
            </form>
            {refusal !== undefined && <Failure>{refusal}</Failure>}
          </Card>
          <Notifications
            state={state}
            advice={adviceFor(resource, server)}
            end={(it) => void subscribe(it, false)}
          />
        </div>
        <RenderedCard title="Contents" answer={answer} current={uri}>
          <Empty title="Nothing read yet">
            Fill in the URI. The server completes each part from its records.
          </Empty>
        </RenderedCard>
      </div>
    </>
  );
}

const causes: Record<Notice["cause"], string> = {
  notification: "updated",
  reload: "changed by a reload",
};

/** Returns advice on how to change the resource, given the data that the server runs on. */
function adviceFor({ source }: ResourceView, { isFromFiles }: ServerView): string {
  if (source === "text") return "Edit its text or its file.";
  if (!isFromFiles)
    return "Change the record with a tool. Changes to the real database arrive only with Reset.";
  return `Change the record with a tool${source === "data file" ? ", or edit its data file" : ""}.`;
}

function Notifications({
  state: { subscriptions, notices },
  advice,
  end,
}: {
  state: State;
  advice: string;
  end: (uri: string) => void;
}) {
  return (
    <Card title="Notifications">
      {subscriptions.map((uri) => (
        <div key={uri} class="toolbar">
          <code>{uri}</code>
          <button class="quiet" aria-label={`Unsubscribe from ${uri}`} onClick={() => end(uri)}>
            Unsubscribe
          </button>
        </div>
      ))}
      {notices.length === 0 && (
        <p class="muted">
          {subscriptions.length === 0
            ? "Subscribe to a URI to be told when it changes."
            : `Waiting. ${advice}`}
        </p>
      )}
      <ul class="notices" aria-live="polite">
        {notices.map(({ id, time, uri, cause }) => (
          <li key={id}>
            <time>{formatTime(time)}</time>{" "}
            <span>
              <code>{uri}</code> {causes[cause]}
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
