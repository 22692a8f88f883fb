import { to } from "../links";
import { Empty } from "../ui/Empty";
import { Page } from "../ui/Page";

export function NotFoundPage() {
  return (
    <Page title="Not found" isNarrow>
      <Empty title="Nothing stands on this square">
        <p>The address leads to no page of this site.</p>
        <a class="button" href={to.lobby}>
          Back to the lobby
        </a>
      </Empty>
    </Page>
  );
}
