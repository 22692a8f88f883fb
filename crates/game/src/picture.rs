use std::{fmt::Write, sync::LazyLock};

use resvg::{tiny_skia, usvg};
use serde::{Deserialize, Serialize};
use shakmaty::{Color, Piece, Role, Square, fen::Fen, uci::UciMove};

use crate::{Game, Side, view};

const SQUARE: u32 = 58;
const MARGIN: u32 = 24;
/// 512 pixels, which providers bill as a single tile.
const SIZE: u32 = 8 * SQUARE + 2 * MARGIN;

static FONTS: LazyLock<usvg::FontdbResolver> = LazyLock::new(|| {
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_font_data(dejavu::sans::regular().to_vec());
    usvg::FontdbResolver::new(|| fonts)
});

/// A labelled board. The log keeps this description, and the same PNG is drawn from it each time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Picture {
    pub fen: String,
    /// The side at the bottom.
    pub from: Side,
    /// In UCI. Its squares are tinted.
    pub last_move: Option<String>,
}

impl Picture {
    /// The board as the side to move sees it.
    pub fn of(game: &Game) -> Picture {
        let last_move = game.moves().last().map(|played| played.uci.to_string());
        Picture { fen: view::fen(game.position()), from: game.turn(), last_move }
    }

    pub fn png(&self) -> Vec<u8> {
        let resolvers = usvg::Resolvers { font: &*FONTS, ..usvg::Resolvers::default() };
        let tree = usvg::Tree::from_str(&self.svg(), &usvg::Options::default(), &resolvers)
            .expect("our own SVG parses");
        let mut pixels = tiny_skia::Pixmap::new(SIZE, SIZE).expect("the size is not zero");
        resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixels.as_mut());
        pixels.encode_png().expect("writing to memory does not fail")
    }

    pub fn svg(&self) -> String {
        let board = self.fen.parse::<Fen>().unwrap_or_else(|_| Fen::empty()).into_setup().board;
        let last_move = self.last_move.as_ref().and_then(|uci| uci.parse::<UciMove>().ok());
        let tinted = last_move.map_or([None, None], |uci| [uci.from(), uci.to()]);

        let mut svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{SIZE}' height='{SIZE}' \
             font-family='DejaVu Sans' text-anchor='middle'>\
             <rect width='{SIZE}' height='{SIZE}' fill='#fff'/>"
        );
        for square in Square::ALL {
            let (x, y) = self.corner(square);
            let fill = match (tinted.contains(&Some(square)), square.is_light()) {
                (false, true) => "#eedfc0",
                (false, false) => "#b9936c",
                (true, true) => "#d9de82",
                (true, false) => "#b0b355",
            };
            let _ = write!(
                svg,
                "<rect x='{x}' y='{y}' width='{SQUARE}' height='{SQUARE}' fill='{fill}'/>"
            );
            if let Some(piece) = board.piece_at(square) {
                draw_piece(&mut svg, piece, x + SQUARE / 2, y + SQUARE - 9);
            }
            // The long diagonal meets every file and rank once.
            if square.file().to_u32() == square.rank().to_u32() {
                for edge in [MARGIN / 2, SIZE - MARGIN / 2] {
                    draw_glyph(
                        &mut svg,
                        square.file().char(),
                        x + SQUARE / 2,
                        edge + 6,
                        17,
                        "#000",
                    );
                    draw_glyph(
                        &mut svg,
                        square.rank().char(),
                        edge,
                        y + SQUARE / 2 + 6,
                        17,
                        "#000",
                    );
                }
            }
        }
        svg + "</svg>"
    }

    fn corner(&self, square: Square) -> (u32, u32) {
        let (file, rank) = (square.file().to_u32(), square.rank().to_u32());
        let (column, row) = match self.from {
            Side::White => (file, 7 - rank),
            Side::Black => (7 - file, rank),
        };
        (MARGIN + column * SQUARE, MARGIN + row * SQUARE)
    }
}

fn draw_piece(svg: &mut String, piece: Piece, x: u32, y: u32) {
    let (outline, solid) = match piece.role {
        Role::King => ('♔', '♚'),
        Role::Queen => ('♕', '♛'),
        Role::Rook => ('♖', '♜'),
        Role::Bishop => ('♗', '♝'),
        Role::Knight => ('♘', '♞'),
        Role::Pawn => ('♙', '♟'),
    };
    match piece.color {
        Color::Black => draw_glyph(svg, solid, x, y, SQUARE - 2, "#000"),
        // The font's white pieces are hollow, so the solid shape goes behind them.
        Color::White => {
            draw_glyph(svg, solid, x, y, SQUARE - 2, "#fff");
            draw_glyph(svg, outline, x, y, SQUARE - 2, "#000");
        }
    }
}

fn draw_glyph(svg: &mut String, glyph: char, x: u32, y: u32, size: u32, fill: &str) {
    let _ = write!(svg, "<text x='{x}' y='{y}' font-size='{size}' fill='{fill}'>{glyph}</text>");
}
