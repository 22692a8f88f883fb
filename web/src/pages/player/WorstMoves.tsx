import type { Profile, WorstMove } from "../../api/schema";
import { evaluationText, GLYPHS } from "../../chess/evaluation";
import { readMove } from "../../chess/notation";
import { moveNumber, positionAt, squaresOf } from "../../chess/position";
import { whole } from "../../format";
import { useRemembered } from "../../hooks/useRemembered";
import { Card, Nothing } from "../../ui/Card";
import { Moment } from "./Moment";
import { Picker } from "./Picker";
import { readingText } from "./reading";

const nameOf = ({ fen, san, judgement }: WorstMove) =>
  `${moveNumber(positionAt(fen))} ${san}${judgement ? GLYPHS[judgement] : ""}`;

export function WorstMoves({ profile }: { profile: Profile }) {
  const { worst_moves: moves, analysed_games: analysed } = profile;
  const [at, choose] = useRemembered("worst move", 0);
  const chosen = moves[at] ?? moves[0];
  return (
    <Card
      title="Worst moves"
      aside={
        analysed.found > 0 && <span class="muted">{readingText(analysed, "with an analysis")}</span>
      }
    >
      {chosen ? (
        <>
          <Picker label="Worst moves" items={moves} chosen={chosen} onChoose={choose}>
            {(move) => (
              <>
                {nameOf(move)} <small>−{whole(move.loss)}</small>
              </>
            )}
          </Picker>
          <Judged key={chosen.game} move={chosen} />
          <p class="footnote">
            Each is the worst of its game, by the points of winning chance that it gave away. The
            red arrow is the move, and the green one Stockfish’s.
          </p>
        </>
      ) : (
        <Nothing>
          {analysed.found > 0
            ? "Stockfish found no error in these games."
            : "None of the games that this page is from has been analysed."}
        </Nothing>
      )}
    </Card>
  );
}

function Judged({ move }: { move: WorstMove }) {
  const position = positionAt(move.fen);
  const arrow = (san: string | null, brush: string) => {
    const read = readMove(position.chess, san ?? "");
    if (!read) return [];
    const [orig, dest] = squaresOf(position.chess, read);
    return [{ orig, dest, brush }];
  };
  return (
    <Moment
      at={move}
      position={position}
      arrows={[...arrow(move.san, "red"), ...arrow(move.best_move, "green")]}
    >
      <strong>{nameOf(move)}</strong> gave away {whole(move.loss)} points of winning chance, and
      left the game at {evaluationText(move.eval)}.
      {move.best_move && ` ${move.best_move} was best.`}
    </Moment>
  );
}
