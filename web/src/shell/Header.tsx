import { address, isExported } from "../address";
import { label } from "../format";
import { to } from "../links";
import { Icon, IconButton } from "../ui/Icon";
import { useSession } from "./session";
import { toggleTheme } from "./theme";

const SECTIONS = ["games", "leaderboard", "runs", "models", "methodology"];

export function Header({ path }: { path: string }) {
  const session = useSession().data;
  const current = path === "player" ? "leaderboard" : path.split("/")[0];
  const sections = isExported ? SECTIONS : ["play", ...SECTIONS];
  return (
    <header class="masthead">
      <div class="masthead-bar">
        <a class="brand" href={to.lobby}>
          <img src={address("icon.svg")} alt="" width={28} height={28} />
          Plyground
        </a>
        <nav aria-label="Site">
          {sections.map((name) => (
            <a key={name} href={to.page(name)} aria-current={name === current ? "page" : undefined}>
              {label(name)}
            </a>
          ))}
        </nav>
        <div class="row masthead-tools">
          {session?.read_only && <span class="tag">Read-only</span>}
          {session?.user?.is_admin && (
            <a
              class="admin-link"
              href={to.page("admin")}
              aria-current={current === "admin" ? "page" : undefined}
            >
              Admin
            </a>
          )}
          <IconButton icon="theme" label="Switch between light and dark" onClick={toggleTheme} />
          {session?.user && (
            <a class="button" href={to.page("account")}>
              <Icon name="person" />
              <span class="clipped">{session.user.name}</span>
            </a>
          )}
          {session && !session.user && !isExported && (
            <a class="button" href={session.has_sign_in ? to.signIn : to.page("account")}>
              Sign in
            </a>
          )}
        </div>
      </div>
      {session?.demo && (
        <p class="demo-banner">
          <strong>Demo.</strong> The players here are scripted stand-ins, not language models.
        </p>
      )}
    </header>
  );
}
