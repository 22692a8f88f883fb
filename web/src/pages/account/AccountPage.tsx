import { useEffect } from "preact/hooks";
import { account } from "../../api/members";
import type { Account } from "../../api/schema";
import { dollars, whole } from "../../format";
import { useAction } from "../../hooks/useAction";
import { to } from "../../links";
import { navigate } from "../../shell/router";
import { SignedIn } from "../../shell/SignedIn";
import { useSession } from "../../shell/session";
import { Card } from "../../ui/Card";
import { ConfirmButton } from "../../ui/ConfirmButton";
import { Figures } from "../../ui/Figures";
import { Problem } from "../../ui/Loaded";
import { Page } from "../../ui/Page";

export function AccountPage() {
  // The session was read when the site was opened, and games may have been played since.
  useEffect(useSession().reload, []);
  return (
    <Page title="Account" isNarrow>
      <SignedIn>{(user) => <Details user={user} />}</SignedIn>
    </Page>
  );
}

function Details({ user }: { user: Account }) {
  const { name, quota, used_today: used } = user;
  const session = useSession();
  const action = useAction();
  const leaveBy = (request: () => Promise<unknown>) => () =>
    action.run(async () => {
      await request();
      session.reload();
      navigate(to.lobby);
    });
  const limit = (amount: string) => (quota ? `of ${amount}, until midnight UTC` : "with no quota");

  return (
    <>
      <Problem error={action.error} />
      <div class="card padded row spread">
        <div class="row">
          <h2>{name}</h2>
          {user.is_banned && <span class="tag danger">Banned</span>}
        </div>
        <div class="row">
          <a class="button" href={to.games({ mine: true })}>
            Your games
          </a>
          {user.is_admin && (
            <a class="button" href={to.page("admin")}>
              Admin
            </a>
          )}
          <button type="button" class="button" onClick={leaveBy(account.signOut)}>
            Sign out
          </button>
        </div>
      </div>
      <Figures
        figures={[
          { name: "Games today", value: whole(used.games), note: limit(whole(quota?.games)) },
          {
            name: "Spent or held today",
            value: dollars(used.usd),
            note: limit(dollars(quota?.usd)),
          },
        ]}
      />
      <Card title="Leave for good">
        <div class="padded row spread">
          <p class="muted">Your games stay on the site, without your name.</p>
          <ConfirmButton
            label="Delete my account"
            question="Delete your account?"
            onConfirm={leaveBy(account.delete)}
          >
            Your name and address are erased. That cannot be undone.
          </ConfirmButton>
        </div>
      </Card>
    </>
  );
}
