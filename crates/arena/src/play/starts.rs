//! Where the games of a run start: the built-in book, the starts of Chess960, or a user's book.

use std::sync::{Arc, LazyLock};

use plyground_engine::{Book, Opening, chess960_openings, in_seeded_order};
use plyground_game::{Setup, StartPosition, Variant};
use plyground_store::{RunId, Store, StoreError};
use sha2::{Digest, Sha256};

/// Stands between the name of a user's book and its hash, in a setup's `opening_source`.
const BEFORE_HASH: char = '#';
const HASH_BYTES: usize = 4;

/// The starts that a run's games are drawn from.
#[derive(Clone)]
pub struct Starts(Source);

#[derive(Clone)]
enum Source {
    Lines(fn(u64) -> Book),
    Listed(Arc<[Opening]>),
}

impl Starts {
    /// The built-in ones of a variant.
    pub fn of_variant(variant: Variant) -> Starts {
        static CHESS960: LazyLock<Arc<[Opening]>> = LazyLock::new(|| chess960_openings().into());
        Starts(match variant {
            Variant::Chess960 => Source::Listed(CHESS960.clone()),
            _ => Source::Lines(Book::balanced),
        })
    }

    /// `setup`, as the model for games of a variant that draw on its built-in starts.
    pub fn in_variant(variant: Variant, setup: Setup) -> Setup {
        let fen = StartPosition::classical(variant);
        let opening_source = fen.as_ref().map(|_| Opening::CHESS960.to_owned());
        Setup { fen, opening_source, ..setup }
    }

    /// A user's book, which is stored. `setup` is changed to name it.
    pub async fn of_file(
        store: &Store,
        file: &str,
        mut openings: Vec<Opening>,
        setup: &mut Setup,
    ) -> Result<Starts, StoreError> {
        let starts: Vec<_> =
            openings.iter().map(|opening| (&opening.fen, &opening.moves)).collect();
        let digest = Sha256::digest(serde_json::to_vec(&starts)?);
        let hash = hex::encode(&digest[..HASH_BYTES]);
        openings.iter_mut().for_each(|opening| opening.source += &format!("{BEFORE_HASH}{hash}"));
        let name = format!("{file}{BEFORE_HASH}{hash}");
        store.keep_book(&name, &openings).await?;
        setup.opening_source = Some(name);
        Ok(Starts(Source::Listed(openings.into())))
    }

    /// Those of a stored run, whose plan has `setup`. One that was begun in format 1 goes on as it would have.
    pub(crate) async fn of_run(
        store: &Store,
        run: RunId,
        setup: &Setup,
    ) -> Result<Starts, StoreError> {
        if let Some(name) =
            setup.opening_source.as_ref().filter(|_| Starts::file_of(setup).is_some())
        {
            return Ok(Starts(Source::Listed(store.book::<Vec<_>>(name).await?.into())));
        }
        Ok(match store.versions_of(run).await?.0 {
            Some(_) => Starts::of_variant(setup.variant()),
            None => Starts(Source::Lines(Book::new)),
        })
    }

    /// The path and the hash of the user's book that a game or a plan starts from, if it does.
    pub fn file_of(setup: &Setup) -> Option<(&str, &str)> {
        let (place, hash) = setup.opening_source.as_ref()?.rsplit_once(BEFORE_HASH)?;
        let file = place.rsplit_once(':').filter(|(_, line)| line.parse::<u64>().is_ok());
        (hash.len() == 2 * HASH_BYTES).then_some((file.map_or(place, |(file, _)| file), hash))
    }

    /// Whether each is known to favour neither side. Any other is played with both colours.
    pub(crate) fn are_level(&self) -> bool {
        matches!(self.0, Source::Lines(_))
    }

    /// `setup` with each start, without end, in an order that the seed gives.
    pub fn setups<'a>(
        &'a self,
        seed: u64,
        setup: &'a Setup,
    ) -> Box<dyn Iterator<Item = Setup> + 'a> {
        match &self.0 {
            Source::Lines(book) => {
                Box::new(book(seed).map(|opening| Setup { opening, ..setup.clone() }))
            }
            Source::Listed(all) => Box::new(
                in_seeded_order(all, seed).map(|opening| opening.applied_to(setup.clone())),
            ),
        }
    }

    pub(crate) fn nth(&self, seed: u64, setup: &Setup, place: usize) -> Setup {
        self.setups(seed, setup).nth(place).unwrap_or_else(|| setup.clone())
    }
}
