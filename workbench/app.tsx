import { useEffect } from "preact/hooks";
import type { Message, State } from "../src/dev/protocol.js";
import { useRoute } from "./hooks.js";
import { useHost } from "./host.js";
import { Empty } from "./parts/common.js";
import { Confirmation } from "./parts/confirmation.js";
import { Header } from "./parts/header.js";
import { LiveRun } from "./parts/stale-badge.js";
import { Tools } from "./tools/tools.js";
import { Entities } from "./views/entities.js";
import { Problems } from "./views/problems.js";
import { Prompts } from "./views/prompts.js";
import { Resources } from "./views/resources.js";
import { Tokens } from "./views/tokens.js";
import { Traffic } from "./views/traffic.js";

export function App() {
  const { state, traffic, connection } = useHost();
  const { view = "tools", item } = useRoute();
  const name = state?.server?.name;
  useEffect(() => void (document.title = `${name ? `${name} · ` : ""}mcpgen workbench`), [name]);
  if (!state) return <Empty title="Connecting to mcpgen dev…" />;
  const [question] = connection === "open" ? state.questions : [];
  return (
    <LiveRun.Provider
      value={connection === "open" && !state.hasStopped ? state.server?.run : undefined}
    >
      <Header state={state} view={view} connection={connection} />
      <main>
        <View state={state} traffic={traffic} view={view} item={item} />
      </main>
      {question && <Confirmation key={question.id} question={question} />}
    </LiveRun.Provider>
  );
}

function View(props: {
  state: State;
  traffic: readonly Message[];
  view: string;
  item: string | undefined;
}) {
  const { state, traffic, view, item } = props;
  const { server, problems, isLoading } = state;
  if (view === "traffic") return <Traffic messages={traffic} />;
  if (!server && isLoading && problems.length === 0) return <Empty title="Starting the server…" />;
  if (!server || view === "problems") return <Problems state={state} />;
  if (view === "resources") return <Resources state={state} server={server} item={item} />;
  if (view === "prompts") return <Prompts server={server} item={item} />;
  if (view === "tokens") return <Tokens server={server} />;
  if (view === "entities") return <Entities server={server} />;
  return <Tools server={server} item={item} />;
}
