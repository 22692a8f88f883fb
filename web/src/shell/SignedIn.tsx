import type { ComponentChildren } from "preact";
import { isExported } from "../address";
import type { Account, Session } from "../api/schema";
import { to } from "../links";
import { Empty } from "../ui/Empty";
import { Loaded } from "../ui/Loaded";
import { useSession } from "./session";

/** Shows its content to whoever is signed in, and to anybody else how to sign in. */
export function SignedIn({ children }: { children: (user: Account) => ComponentChildren }) {
  return (
    <Loaded resource={useSession()}>
      {(session) => (session.user ? children(session.user) : <SignInPrompt session={session} />)}
    </Loaded>
  );
}

function SignInPrompt({ session }: { session: Session }) {
  if (isExported) {
    return <Empty title="This is a static copy">It has no accounts, and no games to start.</Empty>;
  }
  return (
    <Empty title="Sign in first">
      <p>Watching needs no account. Playing does.</p>
      {session.has_sign_in ? (
        <a class="button primary" href={to.signIn}>
          Sign in
        </a>
      ) : (
        <p>
          Only this site’s owner signs in, by the link that <code>plyground serve</code> printed
          when it started.
        </p>
      )}
    </Empty>
  );
}
