//! What a search has found out about the positions that it visited.

use shakmaty::Move;

#[derive(Clone, Copy)]
pub(super) struct Known {
    pub(super) hash: u64,
    pub(super) depth: i32,
    pub(super) at_least: i32,
    pub(super) at_most: i32,
    pub(super) best: Option<Move>,
}

/// The latest finding for each slot. Most slots stay empty, so they hold only a place in `findings`:
/// that keeps the table within the processor's cache.
pub(super) struct Transpositions {
    slots: Vec<u32>,
    findings: Vec<Known>,
}

impl Transpositions {
    pub(super) fn for_positions(positions: u32) -> Transpositions {
        Transpositions {
            slots: vec![u32::MAX; positions.next_power_of_two() as usize],
            findings: Vec::new(),
        }
    }

    pub(super) fn get(&self, hash: u64) -> Option<Known> {
        let known = self.findings.get(self.slots[self.slot_of(hash)] as usize)?;
        (known.hash == hash).then_some(*known)
    }

    pub(super) fn put(&mut self, known: Known) {
        let slot = self.slot_of(known.hash);
        self.slots[slot] = self.findings.len() as u32;
        self.findings.push(known);
    }

    fn slot_of(&self, hash: u64) -> usize {
        hash as usize & (self.slots.len() - 1)
    }
}
