//! Turns a picture's shapes into pixels. A whole SVG renderer would be a tenth of the build.

use tiny_skia::{Color, FillRule, Paint, Path, PathBuilder, Pixmap, Rect, Transform};
use ttf_parser::{Face, OutlineBuilder};

use super::{SIZE, SQUARE, Shape};

pub(super) fn png(shapes: &[Shape]) -> Vec<u8> {
    let font = Face::parse(dejavu::sans::regular(), 0).expect("the built-in font is valid");
    let mut pixels = Pixmap::new(SIZE, SIZE).expect("the size is not zero");
    pixels.fill(Color::WHITE);
    for shape in shapes {
        let (path, fill) = match *shape {
            Shape::Square { x, y, fill } => {
                let square = Rect::from_xywh(x as f32, y as f32, SQUARE as f32, SQUARE as f32);
                (square.map(PathBuilder::from_rect), fill)
            }
            Shape::Glyph { glyph, x, y, size, fill } => {
                (outline(&font, glyph, x as f32, y as f32, size as f32), fill)
            }
        };
        let path = path.expect("the font has every character that is drawn");
        let [_, red, green, blue] = fill.to_be_bytes();
        let mut paint = Paint::default();
        paint.set_color_rgba8(red, green, blue, u8::MAX);
        pixels.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
    }
    pixels.encode_png().expect("writing to memory does not fail")
}

/// A character's outline, with the middle of its baseline at `x` and `y`.
fn outline(font: &Face<'_>, glyph: char, x: f32, y: f32, size: f32) -> Option<Path> {
    let glyph = font.glyph_index(glyph)?;
    let scale = size / f32::from(font.units_per_em());
    let width = f32::from(font.glyph_hor_advance(glyph)?) * scale;
    let mut pen = Pen(PathBuilder::new());
    font.outline_glyph(glyph, &mut pen)?;
    pen.0.finish()?.transform(Transform::from_row(scale, 0.0, 0.0, -scale, x - width / 2.0, y))
}

struct Pen(PathBuilder);

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}

#[cfg(test)]
mod tests {
    use crate::{Game, Picture, read_move};

    /// What a model sees is part of its protocol, so a change here needs a new version of that.
    #[test]
    fn the_pixels_are_those_of_the_first_release() {
        let mut game = Game::new(Default::default());
        game.play(read_move("e4", game.position()).unwrap(), 0);
        let pixels = tiny_skia::Pixmap::decode_png(&Picture::of(&game).png()).unwrap();
        let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        assert_eq!(pixels.data().iter().fold(0, mix), 16_968_515_779_559_372_958);
    }
}
