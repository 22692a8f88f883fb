// The rules of chess on a 0x88 board. White's pieces are capitals, and an empty square is a dot.
#pragma once
#include <cctype>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

struct Move {
    int from, to;
    char promotion;

    std::string uci() const {
        std::string text{char('a' + from % 16), char('1' + from / 16), char('a' + to % 16),
                         char('1' + to / 16)};
        return promotion ? text + promotion : text;
    }
};

constexpr int KNIGHT_STEPS[8] = {14, 18, 31, 33, -14, -18, -31, -33};
// A rook's four, then a bishop's four.
constexpr int KING_STEPS[8] = {1, -1, 16, -16, 15, 17, -15, -17};
// For the rights K, Q, k and q, in that order.
constexpr int ROOK_HOMES[4] = {7, 0, 119, 112};

struct Board {
    char squares[128];
    bool white;
    bool may_castle[4];
    int en_passant;

    Board(const std::string& placement, const std::string& side, const std::string& castling,
          const std::string& passed) {
        memset(squares, '.', sizeof squares);
        int at = 112;
        for (char c : placement) {
            if (c == '/') at -= 24;
            else if (isdigit(c)) at += c - '0';
            else squares[at++ & 127] = c;
        }
        white = side == "w";
        for (int i = 0; i < 4; i++) may_castle[i] = castling.find("KQkq"[i]) != std::string::npos;
        en_passant = passed.size() == 2 ? passed[0] - 'a' + 16 * (passed[1] - '1') : -1;
    }

    Board() : Board("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR", "w", "KQkq", "-") {}

    bool is_empty(int at) const { return !(at & 0x88) && squares[at] == '.'; }

    // The kind of piece that a side has there, in lower case, or 0.
    char piece(int at, bool of_white) const {
        if (at & 0x88 || squares[at] == '.' || (squares[at] < 'a') != of_white) return 0;
        return squares[at] | 32;
    }

    bool is_attacked(int at, bool by_white) const {
        int back = by_white ? -16 : 16;
        if (piece(at + back - 1, by_white) == 'p' || piece(at + back + 1, by_white) == 'p') return true;
        for (int i = 0; i < 8; i++) {
            int ray = at + KING_STEPS[i];
            if (piece(at + KNIGHT_STEPS[i], by_white) == 'n' || piece(ray, by_white) == 'k') return true;
            while (is_empty(ray)) ray += KING_STEPS[i];
            char found = piece(ray, by_white);
            if (found == 'q' || found == (i < 4 ? 'r' : 'b')) return true;
        }
        return false;
    }

    bool is_in_check(bool of_white) const {
        auto king = static_cast<const char*>(memchr(squares, of_white ? 'K' : 'k', sizeof squares));
        return king && is_attacked(king - squares, !of_white);
    }

    Board after(Move move) const {
        Board next = *this;
        char kind = piece(move.from, white);
        int distance = abs(move.to - move.from), between = (move.from + move.to) / 2;
        next.squares[move.to] = move.promotion ? move.promotion - 32 * white : squares[move.from];
        next.squares[move.from] = '.';
        if (kind == 'p' && move.to == en_passant) next.squares[move.to + (white ? -16 : 16)] = '.';
        if (kind == 'k' && distance == 2)
            std::swap(next.squares[between], next.squares[move.from + (move.to > move.from ? 3 : -4)]);
        for (int i = 0; i < 4; i++)
            if (move.from == ROOK_HOMES[i] || move.to == ROOK_HOMES[i] || (kind == 'k' && white == (i < 2)))
                next.may_castle[i] = false;
        next.en_passant = kind == 'p' && distance == 32 ? between : -1;
        next.white = !white;
        return next;
    }

    // Some of them may leave the king in check.
    std::vector<Move> candidates() const {
        std::vector<Move> moves;
        moves.reserve(64);
        for (int from = 0; from < 128; from++) {
            char kind = piece(from, white);
            if (kind == 'p') add_pawn_moves(from, moves);
            else if (kind) add_piece_moves(from, kind, moves);
            if (kind == 'k') add_castling(from, moves);
        }
        return moves;
    }

private:
    void add_pawn_moves(int from, std::vector<Move>& moves) const {
        int step = white ? 16 : -16, ahead = from + step;
        auto add = [&](int to) {
            if (to / 16 % 7 != 0) return moves.push_back({from, to, 0});
            for (char kind : {'q', 'r', 'b', 'n'}) moves.push_back({from, to, kind});
        };
        if (is_empty(ahead)) add(ahead);
        if (from / 16 == (white ? 1 : 6) && is_empty(ahead) && is_empty(ahead + step)) add(ahead + step);
        for (int to : {ahead - 1, ahead + 1})
            if (piece(to, !white) || (to == en_passant && is_empty(to))) add(to);
    }

    void add_piece_moves(int from, char kind, std::vector<Move>& moves) const {
        for (int i = kind == 'b' ? 4 : 0; i < (kind == 'r' ? 4 : 8); i++) {
            int step = kind == 'n' ? KNIGHT_STEPS[i] : KING_STEPS[i];
            for (int to = from + step; is_empty(to) || piece(to, !white); to += step) {
                moves.push_back({from, to, 0});
                if (!is_empty(to) || kind == 'n' || kind == 'k') break;
            }
        }
    }

    void add_castling(int king, std::vector<Move>& moves) const {
        for (int right : {white ? 0 : 2, white ? 1 : 3}) {
            int step = right % 2 ? -1 : 1, at = king + step;
            while (is_empty(at)) at += step;
            if (may_castle[right] && at == ROOK_HOMES[right] && !is_attacked(king, !white) &&
                !is_attacked(king + step, !white))
                moves.push_back({king, king + 2 * step, 0});
        }
    }
};
