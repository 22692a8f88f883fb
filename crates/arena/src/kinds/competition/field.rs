//! Who competes: the engines that the user named, and those that are found.

use std::{collections::HashMap, time::Instant};

use futures_util::{StreamExt, stream};
use plyground_engine::{Generated, Home, Program, find_generated};
use plyground_players::{EngineSeat, Entrant, Identities, Introduction, PlayerConfig};
use plyground_store::EntrantId;

use crate::{
    ArenaError,
    play::{Context, cores},
    records::CompetitionPlan,
};

/// An entrant that has started, with what it is paired by.
#[derive(Clone)]
pub(super) struct FieldEntrant {
    pub(super) id: EntrantId,
    pub(super) entrant: Entrant,
    pub(super) config: PlayerConfig,
    /// Its contestant and its name, which are the same in every run.
    pub(super) key: (String, String),
    pub(super) book_offset: u64,
}

pub(super) struct Field {
    /// The user's come first, and are always there.
    entrants: Vec<FieldEntrant>,
    /// Generated engines that the run had before it was resumed.
    former: Vec<FieldEntrant>,
    seen: HashMap<String, Generated>,
    next_look: Option<Instant>,
}

impl FieldEntrant {
    fn new(id: EntrantId, entrant: Entrant, config: PlayerConfig) -> FieldEntrant {
        let key = (config.contestant(), config.name());
        // FNV-1a, which unlike the standard library's hash will not change.
        let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let book_offset = key.1.bytes().fold(0xcbf2_9ce4_8422_2325, mix);
        FieldEntrant { id, entrant, config, key, book_offset }
    }
}

impl Field {
    pub(super) async fn new(
        context: &Context,
        plan: &CompetitionPlan,
    ) -> Result<Field, ArenaError> {
        let mut all = Vec::new();
        for (id, entrant) in context.cast() {
            let config = entrant.introduce().await.map_err(ArenaError::Setup)?.config;
            all.push(FieldEntrant::new(id, entrant.clone(), config));
        }
        let former = if plan.sprt.is_none() { all.split_off(plan.named) } else { Vec::new() };
        Ok(Field { entrants: all, former, seen: HashMap::new(), next_look: None })
    }

    pub(super) fn entrants(&self) -> &[FieldEntrant] {
        &self.entrants
    }

    pub(super) fn has_looked(&self) -> bool {
        self.next_look.is_some()
    }

    pub(super) fn next_look(&self) -> Instant {
        self.next_look.unwrap_or_else(Instant::now)
    }

    pub(super) fn look_soon(&mut self) {
        self.next_look = Some(Instant::now());
    }

    /// Takes in the engines that are new or rebuilt, unless the field `is_fixed`, and lets go of
    /// those that are gone.
    pub(super) async fn look_if_due(
        &mut self,
        context: &Context,
        plan: &CompetitionPlan,
        is_fixed: bool,
    ) -> Result<(), ArenaError> {
        if self.next_look.is_some_and(|at| at > Instant::now()) {
            return Ok(());
        }
        let root = plan.root.clone();
        let found = tokio::task::spawn_blocking(move || find_generated(&root)).await;
        let mut found = found.expect("looking at folders does not panic");
        let mut others = self.entrants.split_off(plan.named);
        found.retain(|engine| {
            self.entrants.iter().all(|named| named.config.home() != Some(&engine.folder))
        });
        let seen = std::mem::take(&mut self.seen);
        let is_known = |engine: &Generated| seen.get(&engine.name) == Some(engine);
        others.retain(|entrant| {
            let is_it = |engine: &Generated| {
                engine.name == entrant.key.1
                    && if is_fixed { engine.program.is_ok() } else { is_known(engine) }
            };
            found.iter().any(is_it)
        });
        self.entrants.append(&mut others);
        if !is_fixed {
            let new: Vec<_> = found.iter().filter(|engine| !is_known(engine)).cloned().collect();
            self.admit(context, plan, new).await?;
        }
        self.seen = found.into_iter().map(|engine| (engine.name.clone(), engine)).collect();
        self.next_look = Some(Instant::now() + plan.poll);
        Ok(())
    }

    async fn admit(
        &mut self,
        context: &Context,
        plan: &CompetitionPlan,
        new: Vec<Generated>,
    ) -> Result<(), ArenaError> {
        let processes = context.plan.concurrency;
        let started: Vec<_> =
            new.into_iter().map(|engine| start(engine, plan, processes)).collect();
        for (name, started) in stream::iter(started).buffered(cores()).collect::<Vec<_>>().await {
            let Ok((entrant, Introduction { config, warning, .. })) =
                started.inspect_err(|why| tracing::warn!("{name} does not play: {why}"))
            else {
                continue;
            };
            warning.inspect(|warning| tracing::warn!("{warning}"));
            let key = (config.contestant(), config.name());
            self.entrants.push(match self.former.iter().find(|former| former.key == key) {
                Some(former) => former.clone(),
                None => FieldEntrant::new(
                    context.admit(entrant.clone(), &config).await?,
                    entrant,
                    config,
                ),
            });
        }
        Ok(())
    }
}

async fn start(
    Generated { name, folder, program }: Generated,
    plan: &CompetitionPlan,
    processes: usize,
) -> (String, Result<(Entrant, Introduction), String>) {
    let started = async {
        let program = Program {
            path: program?.0,
            home: Some(Home { folder, sandbox: plan.sandbox.clone() }),
            handshake_timeout: plan.handshake_timeout,
        };
        let seat =
            EngineSeat { label: Some(name.clone()), is_on_trial: true, ..EngineSeat::new(program) };
        let entrant = Entrant::engine(seat, &Identities::default(), processes);
        let introduction = entrant.introduce().await?;
        entrant.check_variant(plan.setup.variant()).await?;
        Ok((entrant, introduction))
    };
    let started = started.await;
    (name, started)
}
