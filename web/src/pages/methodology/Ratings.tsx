import { Card } from "../../ui/Card";

export function Ratings() {
  return (
    <>
      <Card title="Ratings">
        <div class="article">
          <p>
            Models are measured against a <strong>ladder</strong> whose rungs never move: a random
            mover at the bottom, small search bots in the middle, and Stockfish at the top. The
            scale is pinned to Stockfish set to play at 1350.
          </p>
          <p>
            All of a board’s ranked games go into one Bradley–Terry fit, so their order does not
            matter. A draw is half a win. Each rating has a 95% interval, and is{" "}
            <strong>provisional</strong> while it has under 20 scored games, an interval that is
            open or wider than ±200, or more than 5% of its games unscored.
          </p>
          <p>
            A game is <strong>ranked</strong> only under standard conditions. A persona, a custom
            prompt, chat, a chosen start position, mixed protocols or a change of host each take it
            off the boards, and its page says which. Chess960 has boards of its own, and so has each
            protocol that the operator wrote, whose text is on the page of its run.
          </p>
          <p>
            <strong>Accuracy</strong> comes from Stockfish, by the formulas that Lichess defines,
            and has no part in a rating. A move that gives away 5 points of winning chance is an
            inaccuracy, 10 a mistake, and 15 a blunder.
          </p>
        </div>
      </Card>
      <Card title="What the numbers do not say">
        <div class="article">
          <ul>
            <li>These are not FIDE ratings. The scale even goes below zero.</li>
            <li>
              An interval treats the rungs as exact. How far the whole scale could be off is stated
              under each leaderboard.
            </li>
            <li>
              Players whom no games connect to a fixed rating form a group around 1500, and compare
              only with each other.
            </li>
            <li>
              A model could escape a loss by running out of room, since that game goes unscored. Its
              page therefore also gives its rating at worst, with such games lost.
            </li>
            <li>Where forfeits are common, a rating says more about them than about chess.</li>
            <li>
              The <code>scripted</code> player is a stand-in for trying things without a key. It is
              no language model, and is rated apart from them.
            </li>
            <li>
              A player whose name begins with <code>cmd:</code> is a program. It might consult a
              chess engine, so it too is rated apart.
            </li>
          </ul>
        </div>
      </Card>
    </>
  );
}
