//! Keeps decisions. One holds for as long as the keys, and the words that its plan loaded, are the same.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use crate::decide::{Decision, Lists, decide, savings_of};
use crate::interpret::{Loaded, Machine};
use crate::memory::{List, Outcome, Reader};
use crate::plan::{LEAST_WORK, Loop, Site, Verdict};
use crate::value::Value;

const SETS: usize = 64;
const WAYS: usize = 4;
/// The work that any one decision may take: some tens of milliseconds.
const FUEL: u64 = 200_000_000;
/// A loop whose numbers keep changing stays serial while it owes more than this.
const CREDIT: u64 = 20_000_000;
/// A wrong refusal only costs time, so it is tied to no more than this many loads.
const LOADS_OF_A_REFUSAL: usize = 64;

/// Zeros are an unused entry.
pub struct Entry {
    site: u32,
    last_use: u64,
    errno: i64,
    keys: List<i64>,
    loaded: List<Loaded>,
    /// `Shared` unless the loop is refused.
    pub verdict: Verdict,
    pub decision: Decision,
}

pub struct Memo {
    entries: List<Entry>,
    values: List<Value>,
    lists: Lists,
    uses: u64,
}

impl Entry {
    fn holds(&self, site: u32, keys: &[i64], errno: i64, reader: &mut Reader) -> bool {
        (self.site, self.errno) == (site, errno)
            && *self.keys == *keys
            && self.loaded.iter().all(|each| reader.load(each.address, each.bytes) == Some(each.value))
    }
}

impl Memo {
    pub const EMPTY: Self = Self {
        entries: List::EMPTY,
        values: List::EMPTY,
        lists: Lists { footprints: List::EMPTY, rows: List::EMPTY },
        uses: 0,
    };

    pub fn entry(&mut self, site: &Site, the_loop: &Loop<'_>, errno: i64) -> Outcome<&mut Entry> {
        if site.number.load(Relaxed) == 0 {
            static SITES: AtomicU32 = AtomicU32::new(1);
            site.number.store(SITES.fetch_add(1, Relaxed), Relaxed);
        }
        let number = site.number.load(Relaxed);
        let mix = |hash: u64, key: &i64| (hash.rotate_left(26) ^ *key as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let set = (the_loop.keys.iter().fold(mix(0, &number.into()), mix) >> 32) as usize % SETS;
        // SAFETY: zeros are an entry.
        unsafe { self.entries.set_length(SETS * WAYS)? };
        let ways = &mut self.entries[set * WAYS..][..WAYS];
        let mut reader = Reader::default();
        let found = ways.iter().position(|entry| entry.holds(number, the_loop.keys, errno, &mut reader));
        let debt = site.debt.load(Relaxed);
        if found.is_none() && debt > CREDIT {
            site.debt.store(debt - LEAST_WORK / 16, Relaxed);
            return Err(Verdict::TooCostly);
        }
        let entry = &mut ways[found.or((0..WAYS).min_by_key(|&way| ways[way].last_use)).unwrap_or(0)];
        self.uses += 1;
        entry.last_use = self.uses;
        let mut spent = 0;
        let (awaited, savings) = (entry.decision.awaited_savings, site.savings.load(Relaxed));
        if found.is_none() || (1..=savings).contains(&awaited) {
            entry.site = 0;
            entry.keys.truncate(0);
            entry.loaded.truncate(0);
            the_loop.keys.iter().try_for_each(|&key| entry.keys.push(key))?;
            let (keys, values, loaded) = (the_loop.keys, &mut self.values, &mut entry.loaded);
            let is_pipeline = the_loop.plan.is_pipeline;
            let mut machine = Machine { keys, values, loaded, reader, private: 0, is_pipeline, fuel: FUEL, spent: 0 };
            let outcome = decide(&mut machine, the_loop, &mut self.lists, errno, savings, &mut entry.decision);
            spent = machine.spent;
            entry.verdict = outcome.err().unwrap_or(Verdict::Shared);
            if outcome.is_err() {
                entry.loaded.truncate(LOADS_OF_A_REFUSAL);
            }
            (entry.site, entry.errno) = (number, errno);
        }
        let earned = savings_of(&entry.decision.totals);
        site.debt.store((debt + spent).saturating_sub(earned), Relaxed);
        let is_waiting = entry.decision.awaited_savings > 0;
        site.savings
            .store(if is_waiting { savings.saturating_add(earned) } else { savings.saturating_sub(spent) }, Relaxed);
        Ok(entry)
    }

    pub fn release(&mut self) {
        for entry in self.entries.iter_mut() {
            entry.keys.release_above(0);
            entry.loaded.release_above(0);
        }
        self.entries.release_above(0);
        self.values.release_above(0);
        self.lists.footprints.release_above(0);
        self.lists.rows.release_above(0);
    }
}
