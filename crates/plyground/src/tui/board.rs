use plyground_game::{Game, Side};
use ratatui::{
    buffer::Buffer,
    layout::{Rect, Size},
    style::{Color, Modifier, Style},
    widgets::Widget,
};
use shakmaty::{File, Position, Rank, Square};

/// Width and height in cells, the largest first. On any larger square a piece would look lost.
const SQUARE_SIZES: [(u16, u16); 2] = [(5, 2), (3, 1)];
const LABEL_WIDTH: u16 = 2;
/// By `Role`. A font may draw the black pawn as a wide emoji unless it is asked for text.
const PIECES: [&str; 6] = ["♟\u{fe0e}", "♞", "♝", "♜", "♛", "♚"];

pub(super) struct Board<'a> {
    pub(super) game: &'a Game,
    pub(super) bottom: Side,
    /// Without colour the pieces are letters, White's in capitals.
    pub(super) has_colour: bool,
}

/// The size of the largest board that fits, with its labels.
pub(super) fn size_within(room: Size) -> Size {
    let sizes =
        SQUARE_SIZES.map(|(width, height)| Size::new(8 * width + LABEL_WIDTH, 8 * height + 1));
    sizes
        .into_iter()
        .find(|size| size.width <= room.width && size.height <= room.height)
        .unwrap_or(sizes[1])
}

impl Board<'_> {
    fn style_of(&self, square: Square) -> Style {
        let position = self.game.position();
        let last = self
            .game
            .moves()
            .last()
            .map_or([None; 2], |played| [played.uci.from(), played.uci.to()]);
        let is_in_check =
            position.is_check() && position.board().king_of(position.turn()) == Some(square);
        let background = match (last.contains(&Some(square)), square.is_light()) {
            (true, _) if !self.has_colour => return Style::new().add_modifier(Modifier::REVERSED),
            _ if is_in_check => 167,
            (true, true) => 143,
            (true, false) => 100,
            (false, true) => 180,
            (false, false) => 137,
        };
        let is_white = position.board().color_at(square) == Some(shakmaty::Color::White);
        Style::new().bg(Color::Indexed(background)).fg(Color::Indexed(if is_white {
            231
        } else {
            16
        }))
    }
}

impl Widget for Board<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let size = size_within(area.as_size());
        if size.width > area.width || size.height > area.height {
            return;
        }
        let (width, height) = ((size.width - LABEL_WIDTH) / 8, size.height / 8);
        let seen =
            |index: usize| if self.bottom == Side::White { index as u16 } else { 7 - index as u16 };
        let left = |file: File| area.x + LABEL_WIDTH + width * seen(file.to_usize());
        let top = |rank: Rank| area.y + height * (7 - seen(rank.to_usize()));
        for square in Square::ALL {
            let (x, y) = (left(square.file()), top(square.rank()));
            buffer.set_style(Rect::new(x, y, width, height), self.style_of(square));
            let symbol = match (self.game.position().board().piece_at(square), self.has_colour) {
                (Some(piece), true) => PIECES[piece.role as usize - 1].to_owned(),
                (Some(piece), false) => piece.char().to_string(),
                (None, has_colour) => if has_colour { " " } else { "." }.to_owned(),
            };
            buffer.set_string(x + width / 2, y + height / 2, symbol, Style::new());
        }
        for (file, rank) in File::ALL.into_iter().zip(Rank::ALL) {
            buffer.set_string(
                left(file) + width / 2,
                area.y + 8 * height,
                file.char().to_string(),
                Modifier::DIM,
            );
            buffer.set_string(
                area.x,
                top(rank) + height / 2,
                rank.char().to_string(),
                Modifier::DIM,
            );
        }
    }
}
