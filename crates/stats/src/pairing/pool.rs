/// One game in this many is against the ladder, so that the pool's ratings stay on its scale.
const GAMES_PER_LADDER_GAME: u32 = 4;
/// Or a newcomer would take every board, and lose them all to one outage.
const MOST_GAMES_AT_ONCE: u32 = 4;

/// An open tournament so far. Games count from when they are paired, however they end: pairing by
/// results would bring a pair that cannot finish a game together again and again.
#[derive(Clone, Debug)]
pub struct Pool {
    pub members: Vec<Member>,
    /// How often each has had White against each.
    pub whites: Vec<Vec<u32>>,
    /// How many of those games were unscored.
    pub unscored: Vec<Vec<u32>>,
    /// A pair that has had this many games, unscored ones aside, meets no more.
    pub games_per_pair: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Member {
    /// With each colour, ladder games included.
    pub games: [u32; 2],
    pub ladder_games: u32,
    pub open_games: u32,
    pub elo: f64,
    /// It is not withdrawn.
    pub is_in: bool,
    /// It can play here and now.
    pub is_ready: bool,
    /// Its own rating is fixed, so it needs no ladder.
    pub is_anchor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opponent {
    Member(usize),
    Ladder,
}

impl Pool {
    /// Pairs the least-played member who has an opponent with the one that it has met least, and
    /// counts the game. Returns the member, its opponent, and whether the member has White.
    pub fn pair(&mut self) -> Option<(usize, Opponent, bool)> {
        let mut free: Vec<_> =
            (0..self.members.len()).filter(|at| self.members[*at].is_free()).collect();
        free.sort_by_key(|at| self.members[*at].played());
        let (own, opponent) =
            free.iter().find_map(|own| Some((*own, self.opponent_of(*own, &free)?)))?;

        let has_white = match opponent {
            Opponent::Ladder => self.members[own].white_lead() <= 0,
            Opponent::Member(other) => {
                let need = |a: usize, b: usize| (self.whites[a][b], self.members[a].white_lead());
                need(own, other) <= need(other, own)
            }
        };
        self.members[own].add_game(has_white);
        match opponent {
            Opponent::Ladder => self.members[own].ladder_games += 1,
            Opponent::Member(other) => {
                self.members[other].add_game(!has_white);
                let [white, black] = if has_white { [own, other] } else { [other, own] };
                self.whites[white][black] += 1;
            }
        }
        Some((own, opponent, has_white))
    }

    pub fn meetings(&self, a: usize, b: usize) -> u32 {
        self.whites[a][b] + self.whites[b][a]
    }

    fn opponent_of(&self, own: usize, free: &[usize]) -> Option<Opponent> {
        let member = &self.members[own];
        let is_owed = |other: &usize| {
            let unscored = self.unscored[own][*other] + self.unscored[*other][own];
            *other != own
                && self
                    .games_per_pair
                    .is_none_or(|most| self.meetings(own, *other) - unscored < most)
        };
        let distance = |other: &usize| {
            let gap = (member.elo - self.members[*other].elo).abs() as u32;
            (self.meetings(own, *other), self.members[*other].played(), gap)
        };
        let rival = free.iter().copied().filter(is_owed).min_by_key(distance);
        let is_alone = self.members.iter().filter(|member| member.is_in).count() == 1;
        let is_due = GAMES_PER_LADDER_GAME * member.ladder_games <= member.played()
            || is_alone && self.games_per_pair.is_none_or(|most| member.ladder_games < most);
        if is_due && !member.is_anchor {
            Some(Opponent::Ladder)
        } else {
            rival.map(Opponent::Member)
        }
    }
}

impl Member {
    fn played(&self) -> u32 {
        self.games[0] + self.games[1]
    }

    fn white_lead(&self) -> i64 {
        i64::from(self.games[0]) - i64::from(self.games[1])
    }

    fn is_free(&self) -> bool {
        self.is_in && self.is_ready && self.open_games < MOST_GAMES_AT_ONCE
    }

    fn add_game(&mut self, has_white: bool) {
        self.games[usize::from(!has_white)] += 1;
        self.open_games += 1;
    }
}
