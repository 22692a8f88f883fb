import type { Eval, Judgement } from "../api/schema";

export const GLYPHS: Record<Judgement, string> = { inaccuracy: "?!", mistake: "?", blunder: "??" };

/** White's winning chance from 0 to 1, on the curve that the analysis itself uses. */
export function whiteChance(evaluation: Eval): number {
  if (!("cp" in evaluation)) return "mates" in evaluation ? 1 : 0;
  return 1 / (1 + Math.exp(-0.00368208 * Math.max(-1_000, Math.min(1_000, evaluation.cp))));
}

export function evaluationText(evaluation: Eval): string {
  if ("mates" in evaluation) return `#${evaluation.mates || ""}`;
  if ("is_mated" in evaluation) return evaluation.is_mated ? `#−${evaluation.is_mated}` : "#";
  const pawns = (Math.abs(evaluation.cp) / 100).toFixed(1);
  return pawns === "0.0" ? pawns : `${evaluation.cp < 0 ? "−" : "+"}${pawns}`;
}

/** How much of its winning chance a side gave away with a move. */
export const lossText = ({ loss }: { loss: number }) => `−${Math.round(loss)}%`;
