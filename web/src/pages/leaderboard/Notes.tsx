/** What a reader of a leaderboard's numbers must know beside them. */

import { api } from "../../api";
import type { Exclusion } from "../../api/schema";
import { hasOwnProtocol, isProgram, PROGRAM_WARNING } from "../../boardNames";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { Disclosure, Verbatim } from "../../ui/Disclosure";
import { Loaded } from "../../ui/Loaded";

export const ProgramTag = ({ contestant }: { contestant: string }) =>
  isProgram(contestant) ? (
    <span class="tag warning" title={PROGRAM_WARNING}>
      program
    </span>
  ) : null;

export const ProgramNotice = ({ rows }: { rows: { contestant: string }[] }) =>
  rows.some(({ contestant }) => isProgram(contestant)) ? (
    <p class="notice warning">{PROGRAM_WARNING}</p>
  ) : null;

export function Exclusions({ excluded }: { excluded: Exclusion[] }) {
  return (
    <>
      {excluded.map(({ run, reason }) => (
        <p key={run} class="notice">
          <a href={to.run(run)}>Run {run}</a> is excluded: {reason}
        </p>
      ))}
    </>
  );
}

/** The file of a board's protocol, if the operator wrote it. */
export function OwnProtocol({ board }: { board: string }) {
  if (!hasOwnProtocol(board)) return null;
  return (
    <Disclosure summary="The protocol’s file">
      <ProtocolText board={board} />
    </Disclosure>
  );
}

/** A run keeps the text, and any game of the board leads to one. */
function ProtocolText({ board }: { board: string }) {
  const resource = useResource(`protocol of ${board}`, async () => {
    const [game] = (await api.games({ board, limit: 1 })).games;
    const protocols = game ? (await api.run(game.run)).protocols : [];
    const own = protocols.filter(({ built_in }) => !built_in);
    const text = (own.find(({ hash }) => hash && board.includes(hash)) ?? own[0])?.text;
    return text ?? "No game that is here has it.";
  });
  return (
    <Loaded resource={resource} isDetail>
      {(text) => <Verbatim text={text} />}
    </Loaded>
  );
}
