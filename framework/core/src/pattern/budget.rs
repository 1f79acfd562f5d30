//! Notices patterns that never settle.

use std::sync::OnceLock;

use crate::{Op, scope};

const FREE_REWRITES: usize = 1000;
const BASE_LIMIT: usize = 10_000;
const REWRITES_PER_OP: usize = 100;
/// The patterns that fire this close to the limit get the blame.
const SUSPECTS: usize = 200;

/// Counts the rewrites of one run of a driver.
#[derive(Default)]
pub(super) struct Budget {
    limit: Option<usize>,
    spent: usize,
    suspects: Vec<String>,
}

impl Budget {
    /// Without a limit, it is set by the size of the IR, which is measured only if there are many rewrites.
    pub(super) fn new(limit: Option<usize>) -> Self {
        Self { limit, ..Self::default() }
    }

    /// Allows one more rewrite under `root`, or says which patterns go on for ever.
    pub(super) fn spend(&mut self, pattern: &str, root: Op<'_>) -> Result<(), String> {
        self.spent += 1;
        if self.limit.is_none() && self.spent <= FREE_REWRITES {
            return Ok(());
        }
        let limit = *self.limit.get_or_insert_with(|| BASE_LIMIT + REWRITES_PER_OP * size(root));
        if self.spent + SUSPECTS > limit && !self.suspects.iter().any(|known| known == pattern) {
            self.suspects.push(pattern.into());
        }
        if self.spent <= limit {
            return Ok(());
        }
        self.suspects.sort();
        Err(format!("patterns did not settle in {limit} rewrites; still firing: {}", self.suspects.join(", ")))
    }
}

/// The number of ops in and under `root`.
pub(super) fn size(root: Op<'_>) -> usize {
    let mut count = 0;
    scope::within(root, || root.walk(&mut |_| count += 1));
    count
}

/// Says that a pattern fires, if `asked` or `SKEWER_TRACE_PATTERNS` is set.
pub(super) fn trace(asked: bool, pattern: &str, op: Op<'_>) {
    static BY_VARIABLE: OnceLock<bool> = OnceLock::new();
    if asked || *BY_VARIABLE.get_or_init(|| std::env::var_os("SKEWER_TRACE_PATTERNS").is_some_and(|on| on != "0")) {
        op.location().remark(format!("pattern '{pattern}' rewrites '{}'", op.name()));
    }
}
