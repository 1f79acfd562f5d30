//! Reads a schedule tree.

use super::convert::{counters, hidden};
use super::{Context, Converter, Dimension, Draft, Isolated, Piece, Plan, Prepared};
use super::{check_depth, common_rows, hidden::solve, is_exactly_empty, levels::project};
use crate::codegen::algebra::{Facts, Linear, Row, Var};
use crate::{Band, Branch, Error, Member, Node, Result, ScheduleTree, Set, Space, Tuple, UnionMap, UnionSet};

/// Context nodes directly under the root are added to `context`.
pub(crate) fn from_tree<'s>(
    tree: &ScheduleTree,
    context: &mut Context<'s>,
    converter: &Converter<'s>,
) -> Result<Prepared> {
    let mut root = &tree.root;
    while let Node::Context(set, child) = root {
        context.restrict(&converter.parameter_cases(set)?, converter.symbols);
        root = child;
    }
    let mut drafts = Vec::new();
    for set in tree.domain.maps() {
        let statement = set.space().range.clone().ok_or_else(|| Error::invalid("the domain is a set of parameters"))?;
        for domain in converter.disjoint_parts(set, hidden(statement.len()))? {
            drafts.push(Draft { statement: statement.clone(), path: Vec::new(), schedule: Vec::new(), domain });
        }
    }
    let mut reader = Reader { converter, context: &context.facts, pieces: Vec::new(), path: Vec::new() };
    let plan = reader.node(root, drafts, 0)?;
    Ok(Prepared { plan, pieces: reader.pieces })
}

struct Reader<'r, 's> {
    converter: &'r Converter<'s>,
    context: &'r Facts<'s>,
    pieces: Vec<Piece>,
    path: Vec<usize>,
}

impl Reader<'_, '_> {
    fn node(&mut self, node: &Node, mut drafts: Vec<Draft>, depth: usize) -> Result<Plan> {
        let symbols = self.converter.symbols;
        symbols.pay()?;
        Ok(match node {
            Node::Leaf => {
                for draft in drafts {
                    let draft = Draft { path: self.path.clone(), ..draft };
                    self.pieces.extend(draft.finish(depth, self.context, symbols)?);
                }
                Plan::Leaf
            }
            Node::Band(band, child) => self.band(band, child, drafts, depth)?,
            Node::Sequence(branches) => self.fork(branches, true, &drafts, depth)?,
            Node::Set(branches) => self.fork(branches, false, &drafts, depth)?,
            Node::Filter(filter, child) => self.node(child, self.filter(&drafts, filter)?, depth)?,
            Node::Context(set, child) => {
                let rows = common_rows(&self.converter.parameter_cases(set)?, self.context, symbols);
                Plan::Context(rows, Box::new(self.node(child, drafts, depth)?))
            }
            Node::Mark(name, child) => Plan::Mark(name.clone(), Box::new(self.node(child, drafts, depth)?)),
            Node::Extension(extension, child) => {
                drafts.extend(self.extension(extension, &drafts, depth)?);
                self.node(child, drafts, depth)?
            }
        })
    }

    fn fork(&mut self, branches: &[Branch], ordered: bool, drafts: &[Draft], depth: usize) -> Result<Plan> {
        let mut children = Vec::with_capacity(branches.len());
        for (position, branch) in branches.iter().enumerate() {
            self.path.push(position);
            children.push(self.node(&branch.node, self.filter(drafts, &branch.filter)?, depth)?);
            self.path.pop();
        }
        Ok(Plan::Fork { fork: self.path.len(), ordered, children })
    }

    fn filter(&self, drafts: &[Draft], filter: &UnionSet) -> Result<Vec<Draft>> {
        let mut passed = Vec::new();
        for set in filter.maps() {
            let Some(statement) = &set.space().range else { continue };
            let parts = self.converter.disjoint_parts(set, hidden(statement.len()))?;
            for draft in drafts.iter().filter(|draft| draft.statement == *statement) {
                passed.extend(parts.iter().filter_map(|part| self.restrict(draft, part)));
            }
        }
        Ok(passed)
    }

    /// `None` if nothing is left.
    fn restrict(&self, draft: &Draft, rows: &[Row]) -> Option<Draft> {
        let mut draft = draft.clone();
        let old = draft.domain.len();
        for row in rows {
            if !draft.domain.iter().any(|known| known.plainly_implies(row)) {
                draft.domain.push(row.clone());
            }
        }
        (draft.domain.len() == old || !self.context.with(&draft.domain).is_empty()).then_some(draft)
    }

    fn band(&mut self, band: &Band, child: &Node, mut drafts: Vec<Draft>, depth: usize) -> Result<Plan> {
        check_depth(depth + band.members.len())?;
        for (position, member) in band.members.iter().enumerate() {
            let mut scheduled = Vec::with_capacity(drafts.len());
            for draft in drafts {
                self.schedule(draft, member, depth + position, &mut scheduled)?;
            }
            drafts = scheduled;
        }
        let mut isolated = self.isolated_rows(band, depth)?;
        let mut plan = self.node(child, drafts, depth + band.members.len())?;
        for (position, member) in band.members.iter().enumerate().rev() {
            let loop_type = member.isolated_loop_type;
            plan = Plan::Dimension(Box::new(Dimension {
                coincident: member.coincident,
                loop_type: member.loop_type,
                isolated: isolated.pop().map(|rows| Isolated { starts_band: position == 0, rows, loop_type }),
                regions: Vec::new(),
                child: plan,
            }));
        }
        Ok(plan)
    }

    fn schedule(&self, mut draft: Draft, member: &Member, depth: usize, scheduled: &mut Vec<Draft>) -> Result<()> {
        let (converter, symbols) = (self.converter, self.converter.symbols);
        let equation = |function| symbols.zero(Linear::from(Var::counter(depth)).minus(&converter.function(function)));
        let function = member.schedule.get(&draft.statement);
        if let Some(function) = function.and_then(|function| function.as_aff()) {
            draft.schedule.push(equation(function));
            scheduled.push(draft);
            return Ok(());
        }
        let mut unscheduled = vec![draft.clone()];
        for (set, function) in function.iter().flat_map(|function| &function.pieces) {
            for part in converter.disjoint_parts(set, hidden(draft.statement.len()))? {
                if let Some(mut inside) = self.restrict(&draft, &part) {
                    inside.schedule.push(equation(function));
                    scheduled.push(inside);
                }
                unscheduled = unscheduled.iter().flat_map(|rest| self.outside(rest, &part)).collect();
                symbols.pay()?;
            }
        }
        for rest in unscheduled {
            if !is_exactly_empty(&[self.context.known(), &rest.domain].concat(), symbols)? {
                let name = draft.statement.name().unwrap_or("S");
                let message = format!("the band member at depth {depth} does not schedule every instance of {name}");
                return Err(Error::invalid(message));
            }
        }
        Ok(())
    }

    fn outside(&self, draft: &Draft, rows: &[Row]) -> Vec<Draft> {
        let mut parts = Vec::new();
        for (position, row) in rows.iter().enumerate() {
            if !draft.domain.iter().any(|known| known.plainly_implies(row)) {
                for negation in self.converter.symbols.negate(row) {
                    parts.extend(self.restrict(draft, &[&rows[..position], &[negation]].concat()));
                }
            }
        }
        parts
    }

    /// For each member, the constraints that the isolated set adds there. Nothing if there is no such set.
    fn isolated_rows(&self, band: &Band, depth: usize) -> Result<Vec<Vec<Row>>> {
        let (symbols, end) = (self.converter.symbols, depth + band.members.len());
        let Some(set) = band.isolate.as_ref().filter(|set| !set.parts().is_empty() && end > depth) else {
            return Ok(Vec::new());
        };
        if set.space().n_out() != end {
            return Err(Error::invalid(format!("the isolated set should have {end} dimensions")));
        }
        let rows = common_rows(&self.converter.parts(set, counters(end)), self.context, symbols);
        let Some(solved) = solve(rows, 0, end, self.context, symbols)? else { return Ok(Vec::new()) };
        let Some(levels) = project(solved.rows, solved.depth, self.context, symbols)? else { return Ok(Vec::new()) };
        let mut members: Vec<Vec<Row>> =
            levels[depth + 1..=end].iter().map(|level| level.iter().map(|it| it.row.clone()).collect()).collect();
        let outer = levels[..=depth].iter().flatten().filter(|clause| clause.is_required());
        members[0].extend(outer.map(|clause| clause.row.clone()));
        Ok(members)
    }

    /// The instances that `extension` gives to the outer schedule values that `drafts` reach.
    fn extension(&self, extension: &UnionMap, drafts: &[Draft], depth: usize) -> Result<Vec<Draft>> {
        let (converter, budget) = (self.converter, self.converter.symbols.budget);
        let mut reached = converter.outer_values(&[], depth)?;
        if depth > 0 {
            reached = Set::empty(reached.space().clone());
            for draft in drafts {
                reached = reached.union(&converter.outer_values(&draft.rows().cloned().collect::<Vec<_>>(), depth)?)?;
            }
        }
        let mut added = Vec::new();
        for map in extension.maps() {
            let Some(statement) = map.space().range.clone().filter(|_| map.space().n_in() == depth) else {
                return Err(Error::invalid(format!("the extension should map {depth} schedule dimensions")));
            };
            let space = Space::map(map.space().params.clone(), Tuple::anonymous(depth), statement.clone());
            let map = map.with_space(space).intersect_domain(&reached, budget)?;
            for domain in converter.disjoint_parts(&map, counters(depth).chain(hidden(statement.len())))? {
                added.push(Draft { statement: statement.clone(), path: Vec::new(), schedule: Vec::new(), domain });
            }
        }
        Ok(added)
    }
}
