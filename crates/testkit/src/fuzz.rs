use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

/// What tends to break a parser.
const HAZARDS: &[&str] = &[
    "\0",
    "\n",
    "\r",
    " ",
    "é",
    "İ",
    "♞",
    "😀",
    "\u{feff}",
    "-1",
    "0",
    "18446744073709551615",
    "4294967295",
    "1e999",
    "null",
    "\"",
    "\\",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    ",",
    "=",
];

/// Seeded mutations of `samples`: 2,000 of them, or as many as `FUZZ_CASES` says.
pub fn mutants(samples: &[impl AsRef<[u8]>]) -> impl Iterator<Item = Vec<u8>> {
    let cases = std::env::var("FUZZ_CASES").map_or(2_000, |cases| cases.parse().unwrap());
    let mut dice = ChaCha8Rng::seed_from_u64(1);
    let mut below = move |bound: usize| dice.next_u32() as usize % bound.max(1);
    (0..cases).map(move |_| {
        let mut bytes = samples[below(samples.len())].as_ref().to_vec();
        for _ in 0..=below(4) {
            let start = below(bytes.len() + 1);
            let end = bytes.len().min(start + [0, 1, below(8), below(200)][below(4)]);
            let other = samples[below(samples.len())].as_ref();
            let piece = match below(4) {
                0 => Vec::new(),
                1 => vec![below(256) as u8],
                2 => HAZARDS[below(HAZARDS.len())].into(),
                _ => other.iter().skip(below(other.len())).take(below(40)).copied().collect(),
            };
            bytes.splice(start..end, piece);
        }
        bytes
    })
}
