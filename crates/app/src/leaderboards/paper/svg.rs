//! A page of lines, marks and text, in black on white unless told otherwise.

use textwrap::core::display_width;

use crate::text::escape_xml;

pub(super) const FONT_SIZE: f64 = 12.0;
pub(super) const BLACK: &str = "#111";
pub(super) const GREY: &str = "#777";
pub(super) const FAINT: &str = "#ddd";

/// A place on the page, from its top left corner.
pub(super) type Point = (f64, f64);

/// Which end of a text is at its place.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Default)]
pub(super) struct Page {
    body: String,
    /// How far to the right anything has been drawn.
    width: f64,
}

/// A generous guess, since the font is the reader's.
pub(super) fn width_of(text: &str) -> f64 {
    let wide = text.chars().filter(|c| c.is_uppercase() || "mw@%".contains(*c)).count();
    FONT_SIZE * (0.56 * display_width(text) as f64 + 0.25 * wide as f64)
}

impl Page {
    /// Text whose middle height is at `y`.
    pub(super) fn text(&mut self, (x, y): Point, anchor: Anchor, colour: &str, text: &str) {
        let overhang = match anchor {
            Anchor::Start => width_of(text),
            Anchor::Middle => width_of(text) / 2.0,
            Anchor::End => 0.0,
        };
        self.width = self.width.max(x + overhang);
        let baseline = y + 0.35 * FONT_SIZE;
        self.add(format!(
            r#"<text x="{x:.1}" y="{baseline:.1}" text-anchor="{anchor}" fill="{colour}">{}</text>"#,
            escape_xml(text)
        ));
    }

    pub(super) fn heading(&mut self, at: Point, text: &str) {
        self.add(r#"<g font-weight="bold">"#.to_owned());
        self.text(at, Anchor::Start, BLACK, text);
        self.add("</g>".to_owned());
    }

    /// Text that ends at `at`, turned against the clock.
    pub(super) fn turned_text(&mut self, (x, y): Point, degrees: f64, anchor: Anchor, text: &str) {
        self.add(format!(r#"<g transform="rotate({} {x:.1} {y:.1})">"#, -degrees));
        self.text((x, y), anchor, BLACK, text);
        self.add("</g>".to_owned());
    }

    /// `dashes` is as SVG writes them, or `none`.
    pub(super) fn line(&mut self, points: &[Point], colour: &str, width: f64, dashes: &str) {
        self.width = points.iter().map(|(x, _)| *x).fold(self.width, f64::max);
        let points: Vec<_> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        self.add(format!(
            r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}"/>"#,
            points.join(" ")
        ));
    }

    pub(super) fn dot(&mut self, (x, y): Point, colour: &str, is_hollow: bool) {
        let fill = if is_hollow { "#fff" } else { colour };
        self.add(format!(
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5" fill="{fill}" stroke="{colour}" stroke-width="1.5"/>"#
        ));
    }

    pub(super) fn finish(self, margin: f64, height: f64) -> String {
        let width = (self.width + margin).ceil();
        let height = height.ceil();
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}">
<rect width="100%" height="100%" fill="#fff"/>
{}</svg>
"##,
            self.body
        )
    }

    fn add(&mut self, element: String) {
        self.body.extend([&element, "\n"]);
    }
}
