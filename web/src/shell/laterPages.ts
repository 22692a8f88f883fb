/** The pages that watching a game does not need. They are one script, loaded on the first visit. */

import { AccountPage } from "../pages/account/AccountPage";
import { AdminPage } from "../pages/admin/AdminPage";
import { GamesPage } from "../pages/games/GamesPage";
import { LeaderboardPage } from "../pages/leaderboard/LeaderboardPage";
import { MethodologyPage } from "../pages/methodology/MethodologyPage";
import { ModelsPage } from "../pages/models/ModelsPage";
import { PlayPage } from "../pages/play/PlayPage";
import { PlayerPage } from "../pages/player/PlayerPage";
import { RunsPage } from "../pages/runs/RunsPage";

export { RunPage } from "../pages/runs/RunPage";

export const PAGES = new Map([
  ["games", GamesPage],
  ["leaderboard", LeaderboardPage],
  ["player", PlayerPage],
  ["runs", RunsPage],
  ["models", ModelsPage],
  ["methodology", MethodologyPage],
  ["play", PlayPage],
  ["account", AccountPage],
  ["admin", AdminPage],
]);
