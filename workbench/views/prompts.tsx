import { useEffect } from "preact/hooks";
import type { PromptView, ServerView } from "../../src/dev/protocol.js";
import { request } from "../host.js";
import { createAnswerState } from "../parts/answers.js";
import { Autocomplete, withoutBlanks } from "../parts/autocomplete.js";
import { Card, Empty } from "../parts/common.js";
import { ListDetail } from "../parts/list-detail.js";
import { RenderedCard } from "../parts/rendered.js";

const usePrompt = createAnswerState();

export function Prompts({
  server: { prompts, run },
  item,
}: {
  server: ServerView;
  item: string | undefined;
}) {
  const prompt = prompts.find(({ name }) => name === item) ?? prompts[0];
  if (!prompt)
    return (
      <Empty title="This server has no prompts">
        Add <code>prompts:</code> to the spec to offer people ready-made requests.
      </Empty>
    );
  return (
    <ListDetail
      view="prompts"
      entries={prompts.map(({ name }) => ({ name, group: "Prompts" }))}
      chosen={prompt.name}
    >
      <Prompt key={prompt.name} prompt={prompt} run={run} />
    </ListDetail>
  );
}

function Prompt({
  prompt: { name, description, arguments: all },
  run,
}: {
  prompt: PromptView;
  run: number;
}) {
  const { given, setGiven, answer, show } = usePrompt(name, run);
  // A reload may have removed an argument.
  const known = Object.fromEntries(
    Object.entries(given).filter(([key]) => all.some((it) => it.name === key)),
  );
  const current = JSON.stringify(withoutBlanks(known));
  const render = () => show(current, request("prompt", { name, given: withoutBlanks(known) }));
  useEffect(() => {
    if (answer || all.length === 0) void render();
  }, [run]);
  return (
    <>
      <header class="about">
        <div class="headline">
          <h1>{name}</h1>
        </div>
        {description && <p>{description}</p>}
      </header>
      <div class="panes">
        <Card title="Arguments">
          <form
            onSubmit={(event) => {
              event.preventDefault();
              void render();
            }}
          >
            {all.map((argument) => (
              <Autocomplete
                key={argument.name}
                of="prompt"
                owner={name}
                argument={argument}
                given={known}
                onChange={setGiven}
              />
            ))}
            {all.length === 0 && <p class="muted">This prompt takes no arguments.</p>}
            <div class="actions">
              <button class="primary">Render</button>
            </div>
          </form>
        </Card>
        <RenderedCard title="Messages" answer={answer} current={current}>
          <Empty title="Nothing rendered yet">
            Give the arguments to see the messages that a model gets.
          </Empty>
        </RenderedCard>
      </div>
    </>
  );
}
