//! A leaderboard as a `tabular` that needs no package and fits a page.

use super::exhibit::Exhibit;
use crate::text::escape_latex;

/// With these it would be wider than the text of an `article`. CSV has them.
const LEFT_OUT: [&str; 4] = [">Games", ">Forfeit", ">Consistency", ">s/move"];
const NAME_WIDTH: &str = r"0.26\linewidth";

pub(super) fn table(Exhibit { title, headings, cells: rows, notes, .. }: &Exhibit) -> String {
    if rows.is_empty() {
        return format!("% {title}\n");
    }
    let kept: Vec<_> =
        (0..headings.len()).filter(|at| !LEFT_OUT.contains(&headings[*at])).collect();
    let is_a_number = |column: usize| headings[column].starts_with('>');
    let line = |cells: &[String]| {
        let cell =
            |at: &usize| if is_a_number(*at) { number(&cells[*at]) } else { name(&cells[*at]) };
        kept.iter().map(cell).collect::<Vec<_>>().join(" & ") + " \\\\\n"
    };
    let column =
        |at: &usize| if is_a_number(*at) { "r".to_owned() } else { format!("p{{{NAME_WIDTH}}}") };
    let bare: Vec<_> = headings.iter().map(|heading| heading.replace('>', "")).collect();
    let notes = notes.iter().map(|note| format!("\\par\\noindent {}\n", escape_latex(note)));
    [
        "{\\footnotesize\\setlength{\\tabcolsep}{3pt}\\noindent\n".to_owned(),
        format!("\\begin{{tabular}}{{{}}}\n", kept.iter().map(column).collect::<String>()),
        format!("\\multicolumn{{{}}}{{l}}{{{}}} \\\\\n", kept.len(), escape_latex(title)),
        format!("\\hline\n{}\\hline\n", line(&bare)),
        rows.iter().map(|row| line(row)).collect(),
        "\\hline\n\\end{tabular}\n".to_owned(),
        notes.collect(),
        "\\par}\\medskip\n".to_owned(),
    ]
    .concat()
}

fn number(text: &str) -> String {
    escape_latex(text).replace('-', "$-$")
}

/// It may break after each setting of a spec.
fn name(text: &str) -> String {
    let parts: Vec<_> = text.split_inclusive([',', '/', '=']).map(escape_latex).collect();
    format!("\\raggedright {}", parts.join("\\allowbreak{}"))
}
