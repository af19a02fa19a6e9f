import { useEffect } from "preact/hooks";
import type { Notice, Rendered, ResourceView, ServerView, State } from "../../src/dev/protocol.js";
import { kept, type Outcome, settled } from "../hooks.js";
import { ask } from "../host.js";
import { Browser } from "../parts/browser.js";
import { Completed } from "../parts/completed.js";
import { RenderedCard } from "../parts/rendered.js";
import { Card, Empty } from "../parts/small.js";
import { clock } from "../wording.js";

const variable = /\{(\w+)\}/g;

const useResource = kept<{
  given: Record<string, string>;
  read?: string;
  outcome?: Outcome<Rendered>;
}>({ given: {} });

export function Resources({
  state,
  server,
  item,
}: {
  state: State;
  server: ServerView;
  item: string | undefined;
}) {
  const { resources, run } = server;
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
    <Browser view="resources" entries={entries} chosen={resource.name}>
      <Resource key={resource.name} resource={resource} state={state} run={run} />
    </Browser>
  );
}

function Resource({ resource, state, run }: { resource: ResourceView; state: State; run: number }) {
  const [{ given, read: shown, outcome }, update] = useResource(resource.name);
  const names = [...resource.uri.matchAll(variable)].map(([, name = ""]) => name);
  const isWhole = names.every((name) => given[name]);
  const uri = resource.uri.replace(
    variable,
    (all, name: string) => encodeURIComponent(given[name] ?? "") || all,
  );
  const read = async (wanted: string) =>
    update({ read: wanted, outcome: await settled(ask("read", { uri: wanted })) });
  const subscribe = async (wanted: string, isOn: boolean) => {
    const done = await settled(ask("subscribe", { uri: wanted, isOn }));
    if ("failure" in done) update({ outcome: done });
    else if (isOn) await read(wanted);
  };
  const latest = state.notices.find((it) => it.uri === shown)?.id;
  useEffect(() => {
    const wanted = names.length === 0 ? uri : shown;
    if (wanted !== undefined) void read(wanted);
  }, [latest, run]);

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
                <Completed
                  key={name}
                  of="resource"
                  owner={resource.uri}
                  argument={{ name }}
                  given={given}
                  give={(it) => update({ given: it })}
                />
              ))}
              <code class="uri">{uri}</code>
              <div class="actions">
                <button class="primary" disabled={!isWhole}>
                  Read
                </button>
                <span class="spacer" />
                <button
                  type="button"
                  role="switch"
                  aria-checked={isSubscribed}
                  disabled={!isWhole}
                  onClick={() => void subscribe(uri, !isSubscribed)}
                >
                  Subscribe
                </button>
              </div>
            </form>
          </Card>
          <Notifications state={state} end={(it) => void subscribe(it, false)} />
        </div>
        <RenderedCard title="Contents" outcome={outcome}>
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

function Notifications({
  state: { subscriptions, notices },
  end,
}: {
  state: State;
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
            : "Waiting. Change the record with a tool, or edit its data file."}
        </p>
      )}
      <ul class="notices" aria-live="polite">
        {notices.map(({ id, time, uri, cause }) => (
          <li key={id}>
            <time>{clock(time)}</time>{" "}
            <span>
              <code>{uri}</code> {causes[cause]}
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
