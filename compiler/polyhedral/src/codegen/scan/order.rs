//! Finds the groups of items that need not share a loop.

use super::{Item, Items, Scanner, Scope};
use crate::codegen::algebra::{Facts, Linear, Row, Var};
use crate::codegen::prepare::{Piece, Plan};
use crate::{Int, LoopType, Result};

/// Whether some instance of the first of two items may come after one of the second, and the other way round.
type Follows = (bool, bool);

impl<'s> Scanner<'s> {
    /// The strongly connected components of "may come after", in order. `child` settles ties.
    pub(super) fn components(&self, child: &Plan, items: Items<'s>, scope: Scope<'_, 's>) -> Result<Vec<Items<'s>>> {
        let count = items.len();
        if count < 2 {
            return Ok(vec![items]);
        }
        self.symbols.budget.spend((count * count) as u64)?;
        // Kept transitively closed, so that pairs which are already connected need no test.
        let mut after = vec![vec![false; count]; count];
        (0..count).for_each(|index| after[index][index] = true);
        for distance in 1..count {
            for (first, second) in (0..count - distance).map(|first| (first, first + distance)) {
                if !(after[first][second] && after[second][first]) {
                    let (forward, backward) = self.follows(&items[first], &items[second], child, scope);
                    let work =
                        connect(&mut after, first, second, forward) + connect(&mut after, second, first, backward);
                    self.symbols.worked(work);
                    self.symbols.pay()?;
                }
            }
        }
        let mut items: Vec<Option<Item>> = items.into_iter().map(Some).collect();
        let mut components = Vec::new();
        while let Some(next) = (0..count).find(|&index| {
            let waits = |other: usize| items[other].is_some() && after[index][other] && !after[other][index];
            items[index].is_some() && !(0..count).any(waits)
        }) {
            let members = (0..count).filter(|&other| after[next][other] && after[other][next]);
            components.push(members.filter_map(|member| items[member].take()).collect());
        }
        Ok(components)
    }

    fn follows(&self, first: &Item<'s>, second: &Item<'s>, child: &Plan, scope: Scope<'_, 's>) -> Follows {
        let depth = scope.depth;
        let inner = |row: &&Row| row.level > depth;
        let same_range = first.equality(depth, self.symbols).is_none()
            && first.rows().filter(inner).eq(second.rows().filter(inner))
            && first.guard(depth) == second.guard(depth);
        let stays_whole = scope.loop_type == LoopType::Atomic && first.piece.statement == second.piece.statement;
        if same_range || stays_whole || first.is_twin_of(second, depth, depth + 2) {
            return (true, true);
        }
        let (own, outer): (Vec<Row>, Vec<Row>) = second.rows().cloned().partition(|row| row.level > depth);
        self.compare([first.piece, second.piece], first.facts.with(&outer), &own, child, depth)
    }

    /// `facts` hold for the first piece up to `depth`, and for the second before it. `rows` are the second's there.
    fn compare(&self, pieces: [&Piece; 2], facts: Facts<'s>, rows: &[Row], child: &Plan, depth: usize) -> Follows {
        let (counter, other) = (Var::counter(depth), Linear::from(Var::Hidden(0)));
        let ahead = Linear::from(counter).minus(&other);
        let other = other.into();
        let mut both = facts.clone();
        for row in rows.iter().filter(|row| self.symbols.slope(row, depth).is_some()) {
            both.assume(&self.symbols.replace(row, counter, &other));
        }
        let may_be_positive = |expr: Linear| !both.excludes(&expr.plus(&Int::new(-1)));
        let strictly = (may_be_positive(ahead.clone()), may_be_positive(ahead.clone().negated()));
        if strictly == (true, true) || both.contradicts(&self.symbols.zero(ahead)) {
            return strictly;
        }
        let tied = self.compare_below(pieces, facts, rows, child, depth + 1);
        (strictly.0 || tied.0, strictly.1 || tied.1)
    }

    /// The order of instances that agree on `depth` dimensions, and satisfy `facts` and `rows`.
    fn compare_below(
        &self,
        pieces: [&Piece; 2],
        mut facts: Facts<'s>,
        rows: &[Row],
        plan: &Plan,
        depth: usize,
    ) -> Follows {
        match plan {
            Plan::Leaf => (false, false),
            Plan::Mark(_, child) | Plan::Context(_, child) => self.compare_below(pieces, facts, rows, child, depth),
            Plan::Fork { fork, ordered, children } => match pieces.map(|piece| piece.path[*fork]) {
                [first, second] if first == second => self.compare_below(pieces, facts, rows, &children[first], depth),
                [first, second] => (*ordered && first > second, *ordered && second > first),
            },
            Plan::Dimension(dimension) => {
                let [first, second] = pieces.map(|piece| {
                    piece.levels[depth + 1].iter().map(|clause| self.resolve(&clause.row)).collect::<Vec<Row>>()
                });
                rows.iter().chain(&first).for_each(|row| facts.assume(row));
                self.compare(pieces, facts, &second, &dimension.child, depth)
            }
        }
    }
}

/// Adds one pair to a transitive relation if `follows`, and returns the work that took.
fn connect(after: &mut [Vec<bool>], later: usize, earlier: usize, follows: bool) -> usize {
    if !follows || after[later][earlier] {
        return 0;
    }
    let reached = after[earlier].clone();
    let mut work = 0;
    for row in after.iter_mut().filter(|row| row[later]) {
        row.iter_mut().zip(&reached).for_each(|(own, theirs)| *own |= theirs);
        work += 1 + reached.len() / 256;
    }
    work
}
