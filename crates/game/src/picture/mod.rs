//! The picture of a board: its shapes, as SVG or as pixels.

mod raster;

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use shakmaty::{Color, Piece, Role, Square, fen::Fen, uci::UciMove};

use crate::{Game, Side, view};

const SQUARE: u32 = 58;
const MARGIN: u32 = 24;
/// 512 pixels, which providers bill as a single tile.
const SIZE: u32 = 8 * SQUARE + 2 * MARGIN;
const LABEL_SIZE: u32 = 17;
const WHITE: u32 = 0xffffff;
const BLACK: u32 = 0x000000;

/// A labelled board. The log keeps this description, and the same PNG is drawn from it each time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Picture {
    pub fen: String,
    /// The side at the bottom.
    pub from: Side,
    /// In UCI. Its squares are tinted.
    pub last_move: Option<String>,
}

/// One thing to draw. Its `fill` is RGB.
enum Shape {
    /// A square, by its top left corner.
    Square { x: u32, y: u32, fill: u32 },
    /// A character, by the middle of its baseline.
    Glyph { glyph: char, x: u32, y: u32, size: u32, fill: u32 },
}

impl Picture {
    /// The board as the side to move sees it.
    pub fn of(game: &Game) -> Picture {
        let last_move = game.moves().last().map(|played| played.uci.to_string());
        Picture { fen: view::fen(game.position()), from: game.turn(), last_move }
    }

    pub fn png(&self) -> Vec<u8> {
        raster::png(&self.shapes())
    }

    pub fn svg(&self) -> String {
        let mut svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{SIZE}' height='{SIZE}' \
             font-family='DejaVu Sans' text-anchor='middle'>\
             <rect width='{SIZE}' height='{SIZE}' fill='#fff'/>"
        );
        for shape in self.shapes() {
            let _ = match shape {
                Shape::Square { x, y, fill } => write!(
                    svg,
                    "<rect x='{x}' y='{y}' width='{SQUARE}' height='{SQUARE}' fill='#{fill:06x}'/>"
                ),
                Shape::Glyph { glyph, x, y, size, fill } => {
                    let fill = if fill == WHITE { "#fff" } else { "#000" };
                    write!(
                        svg,
                        "<text x='{x}' y='{y}' font-size='{size}' fill='{fill}'>{glyph}</text>"
                    )
                }
            };
        }
        svg + "</svg>"
    }

    /// In the order in which they are drawn, on white.
    fn shapes(&self) -> Vec<Shape> {
        let board = self.fen.parse::<Fen>().unwrap_or_else(|_| Fen::empty()).into_setup().board;
        let last_move = self.last_move.as_ref().and_then(|uci| uci.parse::<UciMove>().ok());
        let tinted = last_move.map_or([None, None], |uci| [uci.from(), uci.to()]);
        let label = |glyph, x, y| Shape::Glyph { glyph, x, y, size: LABEL_SIZE, fill: BLACK };

        let mut shapes = Vec::new();
        for square in Square::ALL {
            let (x, y) = self.corner(square);
            let fill = match (tinted.contains(&Some(square)), square.is_light()) {
                (false, true) => 0xeedfc0,
                (false, false) => 0xb9936c,
                (true, true) => 0xd9de82,
                (true, false) => 0xb0b355,
            };
            shapes.push(Shape::Square { x, y, fill });
            for (glyph, fill) in board.piece_at(square).into_iter().flat_map(glyphs_of) {
                let (x, y) = (x + SQUARE / 2, y + SQUARE - 9);
                shapes.push(Shape::Glyph { glyph, x, y, size: SQUARE - 2, fill });
            }
            // The long diagonal meets every file and rank once.
            if square.file().to_u32() == square.rank().to_u32() {
                for edge in [MARGIN / 2, SIZE - MARGIN / 2] {
                    shapes.push(label(square.file().char(), x + SQUARE / 2, edge + 6));
                    shapes.push(label(square.rank().char(), edge, y + SQUARE / 2 + 6));
                }
            }
        }
        shapes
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

/// The characters that make up a piece, each with its fill.
fn glyphs_of(piece: Piece) -> Vec<(char, u32)> {
    let (outline, solid) = match piece.role {
        Role::King => ('♔', '♚'),
        Role::Queen => ('♕', '♛'),
        Role::Rook => ('♖', '♜'),
        Role::Bishop => ('♗', '♝'),
        Role::Knight => ('♘', '♞'),
        Role::Pawn => ('♙', '♟'),
    };
    match piece.color {
        Color::Black => vec![(solid, BLACK)],
        // The font's white pieces are hollow, so the solid shape goes behind them.
        Color::White => vec![(solid, WHITE), (outline, BLACK)],
    }
}
