//! Ratings with their intervals: a line for each player, and a curve for each model with revisions.

use std::collections::BTreeMap;

use super::{
    exhibit::{Dot, Exhibit},
    svg::{Anchor, BLACK, FAINT, GREY, Page, Point, width_of},
};
use crate::{
    leaderboards::revisions::{in_order, model_of},
    text::marked_name,
};

const MARGIN: f64 = 16.0;
const LINE: f64 = 20.0;
const PLOT_WIDTH: f64 = 420.0;
const CURVES_HEIGHT: f64 = 240.0;
/// Half the width of the bar or the arrow at an interval's end.
const CAP: f64 = 3.5;
const OPEN_END: f64 = 24.0;
const NOTE_COLUMNS: usize = 95;
/// Okabe and Ito's colours, which people with colour blindness tell apart. Dashes do that in black and white.
const CURVES: [(&str, &str); 6] = [
    ("#0072b2", "none"),
    ("#d55e00", "6 3"),
    ("#009e73", "2 2"),
    ("#cc79a7", "8 3 2 3"),
    ("#e69f00", "12 4"),
    ("#56b4e9", "1 4"),
];

/// The revisions of each model that has several, by all else that defines the model.
type Curves<'a> = BTreeMap<String, Vec<&'a Dot>>;

/// A page, and how far down it has been filled.
struct Figure {
    page: Page,
    y: f64,
}

/// A range of ratings, and the round step between its ticks.
struct Scale {
    low: f64,
    high: f64,
    step: f64,
}

pub(super) fn draw(exhibits: &[Exhibit]) -> String {
    let mut figure = Figure { page: Page::default(), y: MARGIN };
    for exhibit in exhibits {
        figure.page.heading((MARGIN, figure.y + LINE / 2.0), &exhibit.title);
        figure.y += 1.5 * LINE;
        let mut rated: Vec<_> = exhibit.dots.iter().collect();
        let curves = curves_among(&rated);
        if !curves.is_empty() {
            figure.curves(exhibit, &curves);
        }
        let has_bounds = rated.iter().any(|dot| is_a_bound(dot));
        rated.retain(|dot| !curves.values().flatten().any(|own| std::ptr::eq(*own, *dot)));
        if rated.iter().any(|dot| !dot.rung || curves.is_empty()) {
            figure.players(exhibit, &rated);
        }
        if has_bounds {
            figure.note("An arrow starts at a bound: that player won or lost every game.");
        }
        let in_a_figure =
            |note: &str| note.replace("? is provisional", "A hollow dot or ? is provisional");
        exhibit.notes.iter().for_each(|note| figure.note(&in_a_figure(note)));
        figure.y += LINE / 2.0;
    }
    if exhibits.is_empty() {
        figure.note("There are no ranked games.");
    }
    figure.page.finish(MARGIN, figure.y + MARGIN / 2.0)
}

fn curves_among<'a>(dots: &[&'a Dot]) -> Curves<'a> {
    let mut curves = Curves::new();
    for dot in dots {
        let Some(revision) = &dot.revision else { continue };
        curves.entry(model_of(&dot.contestant, revision)).or_default().push(dot);
    }
    curves.retain(|_, revisions| revisions.len() > 1);
    for revisions in curves.values_mut() {
        revisions.sort_by(|a, b| in_order(revision_of(a), revision_of(b)));
    }
    curves
}

/// The name that all its revisions share, if they share one.
fn name_of_curve(model: &str, dots: &[&Dot]) -> String {
    let bare = |dot: &Dot| name_of(dot).replace(&format!(",revision={}", revision_of(dot)), "");
    let name = bare(dots[0]);
    if dots.iter().all(|dot| bare(dot) == name) {
        name
    } else {
        name_of(dots[0]).replace(&dots[0].name, model)
    }
}

fn name_of(dot: &Dot) -> String {
    marked_name(&dot.name, dot.scripted)
}

fn revision_of(dot: &Dot) -> &str {
    dot.revision.as_deref().unwrap_or_default()
}

/// Whether it won or lost every game.
fn is_a_bound(dot: &Dot) -> bool {
    !dot.anchored && (dot.low.is_none() || dot.high.is_none())
}

/// Where a dot is drawn: at its rating, or at its bound if that is all that is known.
fn place_of(dot: &Dot) -> f64 {
    dot.low.xor(dot.high).unwrap_or(dot.value)
}

impl Figure {
    fn players(&mut self, exhibit: &Exhibit, dots: &[&Dot]) {
        let left = MARGIN
            + dots.iter().map(|dot| width_of(&name_of(dot))).fold(0.0, f64::max)
            + LINE / 2.0;
        let scale = Scale::over(exhibit, dots.iter().copied());
        let x_of = |elo| left + PLOT_WIDTH * scale.share(elo);
        let bottom = self.y + LINE * dots.len() as f64;
        for tick in scale.ticks() {
            self.page.line(&[(x_of(tick), self.y), (x_of(tick), bottom)], FAINT, 0.5, "none");
            self.page.text(
                (x_of(tick), bottom + LINE / 2.0),
                Anchor::Middle,
                BLACK,
                &tick.to_string(),
            );
        }
        self.page.line(&[(left, bottom), (left + PLOT_WIDTH, bottom)], BLACK, 1.0, "none");
        for (dot, place) in dots.iter().zip(0..) {
            let y = self.y + LINE * (f64::from(place) + 0.5);
            let colour = if dot.rung { GREY } else { BLACK };
            self.page.text((left - LINE / 2.0, y), Anchor::End, colour, &name_of(dot));
            self.page.text((left + PLOT_WIDTH + LINE / 2.0, y), Anchor::Start, colour, &dot.text);
            self.interval(dot, colour, (1.0, 0.0), |elo| (x_of(elo), y));
        }
        self.page.text(
            (left + PLOT_WIDTH / 2.0, bottom + 1.4 * LINE),
            Anchor::Middle,
            BLACK,
            exhibit.axis,
        );
        self.y = bottom + 2.2 * LINE;
    }

    fn curves(&mut self, exhibit: &Exhibit, curves: &Curves<'_>) {
        let mut revisions: Vec<_> = curves.values().flatten().map(|dot| revision_of(dot)).collect();
        revisions.sort_by(|a, b| in_order(a, b));
        revisions.dedup();
        let scale = Scale::over(exhibit, curves.values().flatten().copied());
        let widest = revisions.iter().map(|revision| width_of(revision)).fold(0.0, f64::max);
        let room = (PLOT_WIDTH / revisions.len() as f64).max(0.8 * LINE);
        let left = MARGIN + 3.0 * LINE;
        let right = left + room * revisions.len() as f64;
        let bottom = self.y + CURVES_HEIGHT;
        let y_of = |elo| bottom - CURVES_HEIGHT * scale.share(elo);
        let x_of = |revision: &str| {
            left + room
                * (revisions.iter().position(|known| *known == revision).unwrap_or(0) as f64 + 0.5)
        };

        for tick in scale.ticks() {
            self.page.line(&[(left, y_of(tick)), (right, y_of(tick))], FAINT, 0.5, "none");
            self.page.text((left - CAP * 2.0, y_of(tick)), Anchor::End, BLACK, &tick.to_string());
        }
        self.page.line(&[(left, self.y), (left, bottom), (right, bottom)], BLACK, 1.0, "none");
        let middle = (MARGIN + CAP, bottom - CURVES_HEIGHT / 2.0);
        self.page.turned_text(middle, 90.0, Anchor::Middle, exhibit.axis);
        let is_crowded = widest > room;
        for revision in &revisions {
            let at = (x_of(revision), bottom + LINE / 2.0);
            match is_crowded {
                true => self.page.turned_text(at, 90.0, Anchor::End, revision),
                false => self.page.text(at, Anchor::Middle, BLACK, revision),
            }
        }
        let below = bottom + if is_crowded { widest + LINE } else { 1.4 * LINE };
        self.page.text(((left + right) / 2.0, below), Anchor::Middle, BLACK, "Revision");

        for (((model, dots), (colour, dashes)), place) in
            curves.iter().zip(CURVES.iter().cycle()).zip(0..)
        {
            // Side by side, so that one model's intervals do not hide another's.
            let shift = (f64::from(place) - (curves.len() - 1) as f64 / 2.0)
                * (room / curves.len() as f64).min(2.0 * CAP);
            let point = |dot: &Dot, elo| (x_of(revision_of(dot)) + shift, y_of(elo));
            // A line through a bound could rise where the model fell.
            for rated in dots.split(|dot| is_a_bound(dot)).filter(|rated| rated.len() > 1) {
                let points: Vec<_> = rated.iter().map(|dot| point(dot, place_of(dot))).collect();
                self.page.line(&points, colour, 1.5, dashes);
            }
            dots.iter()
                .for_each(|dot| self.interval(dot, colour, (0.0, -1.0), |elo| point(dot, elo)));

            let y = self.y + LINE * (f64::from(place) + 0.5);
            self.page.line(&[(right + LINE, y), (right + 2.5 * LINE, y)], colour, 1.5, dashes);
            self.page.text(
                (right + 2.8 * LINE, y),
                Anchor::Start,
                BLACK,
                &name_of_curve(model, dots),
            );
        }
        self.y = (below + LINE).max(self.y + LINE * curves.len() as f64) + LINE / 2.0;
    }

    /// A dot with bars at its interval's ends, or an arrow from its one bound. Ratings grow towards `(dx, dy)`.
    fn interval(&mut self, dot: &Dot, colour: &str, (dx, dy): Point, at: impl Fn(f64) -> Point) {
        let moved = |(x, y): Point, along: f64, across: f64| {
            (x + along * dx + across * dy, y + along * dy + across * dx)
        };
        let mut stroke = |points: &[Point]| self.page.line(points, colour, 1.2, "none");
        for end in [dot.low, dot.high].into_iter().flatten().filter(|_| !dot.anchored).map(&at) {
            stroke(&[moved(end, 0.0, -CAP), moved(end, 0.0, CAP)]);
        }
        let place = at(place_of(dot));
        match (dot.low, dot.high) {
            (Some(low), Some(high)) => stroke(&[at(low), at(high)]),
            (None, None) => {}
            (low, _) => {
                let onwards = if low.is_some() { 1.0 } else { -1.0 };
                let tip = moved(place, onwards * OPEN_END, 0.0);
                stroke(&[place, tip]);
                return stroke(&[
                    moved(tip, -onwards * CAP, -CAP),
                    tip,
                    moved(tip, -onwards * CAP, CAP),
                ]);
            }
        }
        self.page.dot(place, colour, dot.provisional);
    }

    fn note(&mut self, note: &str) {
        for line in textwrap::wrap(note, NOTE_COLUMNS) {
            self.page.text((MARGIN, self.y + LINE / 2.0), Anchor::Start, GREY, &line);
            self.y += 0.8 * LINE;
        }
    }
}

impl Scale {
    fn over<'a>(exhibit: &Exhibit, dots: impl Iterator<Item = &'a Dot>) -> Scale {
        let elos = dots.flat_map(|dot| [dot.low, dot.high, Some(place_of(dot))]).flatten();
        let (least, most) =
            elos.fold((f64::MAX, f64::MIN), |(least, most), elo| (least.min(elo), most.max(elo)));
        if exhibit.is_in_percent {
            return Scale { low: 0.0, high: 100.0, step: 20.0 };
        }
        // Room for an arrow at either end.
        let padding = (0.13 * (most - least)).max(20.0);
        let span = most - least + 2.0 * padding;
        let mut steps =
            (1..).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power)));
        let step = steps.find(|step| span / step <= 8.0).unwrap_or(span);
        Scale { low: least - padding, high: most + padding, step }
    }

    /// How far along a rating is, from 0 to 1.
    fn share(&self, elo: f64) -> f64 {
        (elo - self.low) / (self.high - self.low)
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        let steps = (self.low / self.step).ceil() as i64..=(self.high / self.step).floor() as i64;
        steps.map(|steps| steps as f64 * self.step)
    }
}
