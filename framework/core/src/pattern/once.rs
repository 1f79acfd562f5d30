//! Applies patterns from a pass's own walk.

use super::Pattern;
use super::budget::trace;
use crate::{Builder, Failed, Op};

impl<'ir> Builder<'ir> {
    /// Applies the first of `patterns` that matches `op`, once, and says whether any did.
    ///
    /// Unlike a driver, this folds nothing, erases no dead op and does not visit the new ops. The pass itself must name
    /// the dialects that the patterns create in its `uses`.
    pub fn apply_first(&mut self, patterns: &[Pattern], op: Op<'ir>) -> Result<bool, Failed> {
        let name = op.name();
        for pattern in patterns.iter().map(|pattern| pattern()) {
            let is_root = pattern.roots.is_empty() || pattern.roots.contains(&name);
            if is_root && let Some(rewrite) = (pattern.matches)(op) {
                trace(false, pattern.name, op);
                let outcome = rewrite.run(op, self.before(op));
                outcome.map_err(|reason| op.error(format!("cannot be rewritten: {reason}")))?;
                return Ok(true);
            }
        }
        Ok(false)
    }
}
