// A small UCI engine: iterative deepening and alpha-beta, over material and placement.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <sstream>

#include "board.hpp"

using Clock = std::chrono::steady_clock;
constexpr int MATE = 30000;

int value(char piece) {
    switch (piece | 32) {
    case 'p': return 100;
    case 'n': return 310;
    case 'b': return 330;
    case 'r': return 500;
    case 'q': return 900;
    default: return 0;
    }
}

// For the side to move.
int evaluate(const Board& board) {
    int lead = 0, material = 0, kings = 0;
    for (int at = 0; at < 128; at++) {
        char piece = board.squares[at];
        if (piece == '.') continue;
        int file = at % 16, rank = at / 16, sign = piece < 'a' ? 1 : -1;
        int central = std::min(file, 7 - file) + std::min(rank, 7 - rank);
        int advance = (piece | 32) == 'p' ? (sign > 0 ? rank : 7 - rank) : 0;
        if ((piece | 32) == 'k') kings += sign * central;
        else lead += sign * (value(piece) + 4 * central + 2 * advance * advance);
        material += value(piece);
    }
    lead += kings * (material < 2600 ? 12 : -12);
    return board.white ? lead : -lead;
}

struct Search {
    std::vector<Board> history;
    Clock::time_point deadline;
    long most_nodes, nodes = 0;
    bool stopped = false;
    Move best{};

    bool has_occurred(const Board& board) const {
        return std::any_of(history.begin(), history.end(), [&](const Board& old) {
            return old.white == board.white && !memcmp(old.squares, board.squares, sizeof old.squares);
        });
    }

    // At depth 0 and below, only captures are tried.
    int negamax(const Board& board, int depth, int ply, int alpha, int beta) {
        stopped |= ++nodes > most_nodes || (nodes % 256 == 0 && Clock::now() > deadline);
        if (ply > 0 && (stopped || (ply <= 2 && has_occurred(board)))) return 0;
        if (depth <= 0 && (alpha = std::max(alpha, evaluate(board))) >= beta) return alpha;

        auto moves = board.candidates();
        auto promise = [&](Move move) {
            if (ply == 0 && move.uci() == best.uci()) return MATE;
            int taken = value(board.squares[move.to]) + value(move.promotion);
            return taken ? 10 * taken - value(board.squares[move.from]) : 0;
        };
        if (depth <= 0)
            moves.erase(std::remove_if(moves.begin(), moves.end(), [&](Move m) { return !promise(m); }),
                        moves.end());
        std::stable_sort(moves.begin(), moves.end(), [&](Move a, Move b) { return promise(a) > promise(b); });

        bool can_move = false;
        for (Move move : moves) {
            Board next = board.after(move);
            if (next.is_in_check(board.white)) continue;
            if (ply == 0 && !can_move) best = move;
            can_move = true;
            int score = -negamax(next, depth - 1, ply + 1, -beta, -alpha);
            if (stopped) break;
            if (score > alpha && ply == 0) best = move;
            if ((alpha = std::max(alpha, score)) >= beta) break;
        }
        return can_move || depth <= 0 ? alpha : board.is_in_check(board.white) ? ply - MATE : 0;
    }
};

std::vector<Board> read_position(std::istream& words) {
    std::vector<Board> history(1);
    for (std::string word, placement, side, castling, passed; words >> word;) {
        if (word == "fen" && words >> placement >> side >> castling >> passed)
            history = {Board(placement, side, castling, passed)};
        for (Move move : history.back().candidates())
            if (move.uci() == word) history.push_back(history.back().after(move));
    }
    return history;
}

void go(const std::vector<Board>& history, std::istream& words) {
    const Board& board = history.back();
    long ms = 5000, nodes = 1L << 40, deepest = 32, amount;
    for (std::string limit; words >> limit >> amount;) {
        if (limit == "movetime") ms = amount * 9 / 10;
        if (limit == (board.white ? "wtime" : "btime")) ms = amount / 30;
        if (limit == "nodes") nodes = amount;
        if (limit == "depth") deepest = amount;
    }
    Search search{history, Clock::now() + std::chrono::milliseconds(ms), nodes};
    for (int depth = 1; depth <= deepest && !search.stopped; depth++) {
        int score = search.negamax(board, depth, 0, -MATE, MATE);
        if (!search.stopped)
            std::cout << "info depth " << depth << " score cp " << score << " nodes " << search.nodes
                      << " pv " << search.best.uci() << '\n';
    }
    std::cout << "bestmove " << search.best.uci() << std::endl;
}

int main() {
    std::vector<Board> history(1);
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words(line);
        std::string command;
        words >> command;
        if (command == "uci") std::cout << "id name Scripted\nuciok" << std::endl;
        if (command == "isready") std::cout << "readyok" << std::endl;
        if (command == "position") history = read_position(words);
        if (command == "go") go(history, words);
        if (command == "quit") break;
    }
}
