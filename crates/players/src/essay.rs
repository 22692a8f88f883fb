//! A thought as long as a real model's, in Markdown, for the stand-in to think.

use plyground_game::{diagram, legal_moves};
use shakmaty::Chess;

const REMARKS: &[&str] = &[
    "It looks natural, but I should check what it leaves undefended before I trust it.",
    "If the reply is a capture, I can take back, and the material stays as it is.",
    "Wait, that changes which squares I control. Let me count the attackers and defenders *again*.",
    "The king's safety matters more here than a pawn does, so I will not hurry.",
    "After the obvious answer I see no forcing line, only a slow game in which both sides improve.",
];

/// About so many words on a position, which end in a conclusion.
pub(crate) fn essay(position: &Chess, conclusion: &str, words: usize) -> String {
    let mut text = format!("## The position\n\n```\n{}\n```\n\n## Candidates\n", diagram(position));
    let moves = legal_moves(position);
    let mut remarks = REMARKS.iter().cycle();
    let mut written = text.split_whitespace().count();
    for (candidate, number) in moves.iter().cycle().zip(1..) {
        let mut next = || remarks.next().copied().unwrap_or_default();
        let part = format!(
            "\n### {number}. `{candidate}`\n\nWhat about **{candidate}**? {} {}\n\n- {}\n- {}\n",
            next(),
            next(),
            next(),
            next()
        );
        written += part.split_whitespace().count();
        if written > words {
            break;
        }
        text += &part;
    }
    format!("{text}\n## Conclusion\n\n{conclusion}")
}
