import { useRoute } from "../../shell/router";
import { useSession } from "../../shell/session";

const CAUSES = new Map([
  ["link", "That link is wrong or out of date. Use the one that the server printed last."],
  ["expired", "It took too long, or began in another browser. Please try again."],
  ["provider", "It was declined, or the sign-in service is not answering. Please try again."],
  ["too_often", "There have been too many attempts from your address. Try again in a minute."],
  ["owner_only", "This site has no accounts for visitors."],
]);

/** The server sends a browser whose sign-in has failed here, with a word for the cause. */
export function SignInFailure() {
  const cause = useRoute().query.get("sign_in_failed") ?? "";
  const isSignedIn = !!useSession().data?.user;
  // Going back through a sign-in that worked makes it fail, and does no harm.
  if (!CAUSES.has(cause) || (isSignedIn && cause !== "link")) return null;
  return (
    <p class="notice danger" role="alert">
      <strong>Signing in failed.</strong> {CAUSES.get(cause)}
    </p>
  );
}
