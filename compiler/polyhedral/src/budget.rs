//! The one limit on work.

use std::cell::Cell;

use crate::{Error, Result};

/// A deterministic allowance of work, shared by every phase. A unit is about one operation on a short row.
#[derive(Debug)]
pub struct Budget {
    limit: u64,
    spent: Cell<u64>,
}

impl Budget {
    /// Allows `limit` units.
    pub fn new(limit: u64) -> Budget {
        Budget { limit, spent: Cell::new(0) }
    }

    /// Takes `units`. Once this has failed it always fails.
    #[inline]
    pub fn spend(&self, units: u64) -> Result<()> {
        let spent = self.spent.get().saturating_add(units);
        self.spent.set(spent);
        if spent > self.limit { Err(Error::OutOfBudget) } else { Ok(()) }
    }

    /// The units taken so far.
    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// Runs `job` on at most `units` of this budget. `None` if those were too few.
    pub(crate) fn attempt<T>(&self, units: u64, job: impl FnOnce(&Budget) -> Result<T>) -> Result<Option<T>> {
        let share = Budget::new(units.min(self.limit.saturating_sub(self.spent())));
        let outcome = job(&share);
        self.spend(share.spent())?;
        if matches!(outcome, Err(Error::OutOfBudget)) { Ok(None) } else { outcome.map(Some) }
    }

    /// Pays for one pass over `rows` rows of `width` entries.
    #[inline]
    pub(crate) fn spend_rows(&self, rows: usize, width: usize) -> Result<()> {
        self.spend((rows as u64 + 1).saturating_mul(1 + width as u64 / 16))
    }
}

/// Some seconds of work: right for a command line, too much for a JIT.
impl Default for Budget {
    fn default() -> Budget {
        Budget::new(50_000_000)
    }
}
