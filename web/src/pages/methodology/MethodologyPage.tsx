import { api } from "../../api";
import { useResource } from "../../hooks/useResource";
import { Loaded } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { Prompts } from "./Prompts";
import { Ratings } from "./Ratings";
import { Endings, Rules } from "./Rules";
import "./methodology.css";

export function MethodologyPage() {
  const resource = useResource("methodology", api.methodology);
  return (
    <Page
      title="Methodology"
      lead="The limits and prompts on this page come from the code that referees the games."
      isNarrow
    >
      <Loaded resource={resource}>
        {({ limits, endings, prompts }) => (
          <>
            <Rules limits={limits} />
            <Prompts prompts={prompts} />
            <Endings endings={endings} />
            <Ratings />
          </>
        )}
      </Loaded>
    </Page>
  );
}
