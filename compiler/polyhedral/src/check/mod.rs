//! Checks a schedule tree against dependences. It shares no code with the scheduler, whose work it judges.
//!
//! The dependent pairs go down the tree, and each node takes away those that it orders. What a node would run
//! backward is a violation, and so is what reaches a leaf.
//!
//! For example, take the pair `S[0, 1] -> S[1, 0]`. A band member `i` orders it, so it goes no further. A member `j`
//! above that one would run it backward, so the interchange is refused, with this pair as the example.

mod coverage;
mod pairs;
mod tiles;
mod violation;

pub use violation::{Violation, ViolationKind};

use crate::{Band, Branch, Budget, Map, Node, Result, ScheduleTree, UnionMap, merge_params};
use pairs::{Direction, Pairs};

/// Finds a pair of `validity` that the tree does not run in order or, failing that, a permutable or coincident
/// claim that is false. Pairs outside the domain, and an instance paired with itself, are ignored.
///
/// It is an error if the tree would drop an instance or run one twice.
pub fn check(
    tree: &ScheduleTree,
    validity: &UnionMap,
    coincidence: &UnionMap,
    budget: &Budget,
) -> Result<Option<Violation>> {
    let found = violations(tree, validity, coincidence, true, budget)?;
    Ok(found.into_iter().min_by_key(|violation| violation.kind != ViolationKind::Order))
}

/// Marks each band permutable, and each member coincident, exactly if it is.
pub fn annotate(tree: &mut ScheduleTree, validity: &UnionMap, coincidence: &UnionMap, budget: &Budget) -> Result<()> {
    let mut hopeful = tree.clone();
    claim_everything(&mut hopeful.root);
    for Violation { kind, path, member, .. } in violations(&hopeful, validity, coincidence, false, budget)? {
        match (kind, hopeful.root.at_mut(&path), member) {
            (ViolationKind::Permutable, Some(Node::Band(band, _)), _) => band.permutable = false,
            (ViolationKind::Coincident, Some(Node::Band(band, _)), Some(index)) => {
                band.members[index].coincident = false
            }
            _ => {}
        }
    }
    *tree = hopeful;
    Ok(())
}

fn claim_everything(node: &mut Node) {
    if let Node::Band(band, _) = node {
        band.permutable = true;
        band.members.iter_mut().for_each(|member| member.coincident = true);
    }
    for index in 0..node.children().count() {
        node.child_mut(index).into_iter().for_each(claim_everything);
    }
}

/// At most one violation for each claim, and one of the order.
fn violations(
    tree: &ScheduleTree,
    validity: &UnionMap,
    coincidence: &UnionMap,
    checks_order: bool,
    budget: &Budget,
) -> Result<Vec<Violation>> {
    coverage::check(tree, [validity, coincidence], budget)?;
    let params = merge_params(&merge_params(&tree.parameters(), validity.parameters()), coincidence.parameters());
    let same = std::ptr::eq(validity, coincidence);
    let aligned = |relation: &UnionMap| (*relation.parameters() != params).then(|| relation.align_params(&params));
    let copies = [aligned(validity), if same { None } else { aligned(coincidence) }];
    let mut open = Vec::new();
    for (index, relation) in [validity, coincidence].into_iter().enumerate().take(if same { 1 } else { 2 }) {
        for dependence in copies[index].as_ref().unwrap_or(relation).maps() {
            for part in dependence.parts() {
                let pairs = Pairs::new(dependence, part, &tree.domain, budget)?;
                open.extend(pairs.map(|pairs| Open { pairs, validity: index == 0, coincidence: index == 1 || same }));
            }
        }
    }
    let mut walk = Walk { path: Vec::new(), found: Vec::new(), checks_order, budget };
    walk.node(&tree.root, open)?;
    Ok(walk.found)
}

/// Pairs that no node above has told apart.
#[derive(Clone)]
struct Open<'a> {
    pairs: Pairs<'a>,
    validity: bool,
    coincidence: bool,
}

struct Walk<'b> {
    path: Vec<usize>,
    found: Vec<Violation>,
    checks_order: bool,
    budget: &'b Budget,
}

impl Walk<'_> {
    /// Whether a violation of this kind, here, would be news.
    fn wants(&self, kind: ViolationKind, member: Option<usize>) -> bool {
        let is_known = |known: &Violation| known.kind == kind && known.path == self.path;
        match kind {
            ViolationKind::Order => self.checks_order,
            ViolationKind::Permutable => !self.found.iter().any(is_known),
            ViolationKind::Coincident => !self.found.iter().any(|known| is_known(known) && known.member == member),
        }
    }

    /// Records a violation if `culprits` holds a pair, and says whether it did.
    fn report(
        &mut self,
        kind: ViolationKind,
        member: Option<usize>,
        pairs: &Pairs<'_>,
        culprits: Option<Map>,
    ) -> Result<bool> {
        let Some(culprits) = culprits else { return Ok(false) };
        let violation = Violation::from_example(kind, &self.path, member, pairs.dependence, &culprits, self.budget)?;
        let is_real = violation.is_some();
        self.checks_order &= !(is_real && kind == ViolationKind::Order);
        self.found.extend(violation);
        Ok(is_real)
    }

    fn node<'a>(&mut self, node: &'a Node, mut open: Vec<Open<'a>>) -> Result<()> {
        if open.is_empty() {
            return Ok(());
        }
        match node {
            Node::Leaf => {
                for Open { pairs, .. } in open.iter_mut().filter(|open| open.validity) {
                    if self.checks_order {
                        let culprits = pairs.distinct(self.budget)?;
                        self.report(ViolationKind::Order, None, pairs, culprits)?;
                    }
                }
                return Ok(());
            }
            Node::Sequence(branches) => return self.branches(branches, true, open),
            Node::Set(branches) => return self.branches(branches, false, open),
            Node::Band(band, _) => {
                let mut below = Vec::new();
                for mut open in open {
                    if self.band(band, &mut open)? {
                        below.push(open);
                    }
                }
                open = below;
            }
            // A context on the outer loops is not used, which can only make the check stricter.
            Node::Context(context, _) if context.space().n_out() == 0 => {
                open.iter_mut().for_each(|open| open.pairs.assume(context));
            }
            Node::Context(..) | Node::Filter(..) | Node::Mark(..) | Node::Extension(..) => {}
        }
        self.child(0, node.child(0).unwrap_or(&Node::Leaf), open)
    }

    fn child<'a>(&mut self, index: usize, node: &'a Node, open: Vec<Open<'a>>) -> Result<()> {
        self.path.push(index);
        self.node(node, open)?;
        self.path.pop();
        Ok(())
    }

    /// Checks one band, and says whether some of the pairs may be left for the nodes below it.
    fn band<'a>(&mut self, band: &'a Band, open: &mut Open<'a>) -> Result<bool> {
        let (budget, pairs) = (self.budget, &mut open.pairs);
        let Some(distances) = pairs.distances(band) else { return Ok(false) };
        let mut all_forward = open.validity && band.permutable && self.wants(ViolationKind::Permutable, None);
        for (index, distance) in distances.iter().enumerate() {
            if all_forward {
                let culprits = pairs.moving(distance, Direction::Backward, budget)?;
                all_forward = !self.report(ViolationKind::Permutable, Some(index), pairs, culprits)?;
            }
        }
        for (index, (member, distance)) in band.members.iter().zip(&distances).enumerate() {
            if open.validity && !all_forward && self.checks_order {
                let culprits = pairs.moving(distance, Direction::Backward, budget)?;
                self.report(ViolationKind::Order, Some(index), pairs, culprits)?;
            }
            for direction in [Direction::Forward, Direction::Backward].into_iter().take(if all_forward { 1 } else { 2 })
            {
                if open.coincidence && member.coincident && self.wants(ViolationKind::Coincident, Some(index)) {
                    let culprits = pairs.moving(distance, direction, budget)?;
                    self.report(ViolationKind::Coincident, Some(index), pairs, culprits)?;
                }
            }
            if !pairs.keep_level(distance, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn branches<'a>(&mut self, branches: &'a [Branch], is_ordered: bool, open: Vec<Open<'a>>) -> Result<()> {
        let places = coverage::places(branches);
        let mut inside = vec![Vec::new(); branches.len()];
        for open in open {
            let [sources, sinks] = open.pairs.ends.map(|tuple| places.get(tuple).map_or(&[][..], Vec::as_slice));
            let mut routes = sources.iter().flat_map(|source| sinks.iter().map(move |sink| (source, sink))).peekable();
            let mut original = Some(open);
            while let Some((&(from, source), &(to, sink))) = routes.next() {
                let Some(mut open) = (if routes.peek().is_some() { original.clone() } else { original.take() }) else {
                    break;
                };
                open.pairs.confine([source, sink]);
                if from == to {
                    inside[from].push(open);
                } else if open.validity && self.checks_order && (from > to || !is_ordered) {
                    let culprits = open.pairs.exact(self.budget)?;
                    self.report(ViolationKind::Order, None, &open.pairs, Some(culprits))?;
                }
            }
        }
        branches
            .iter()
            .zip(inside)
            .enumerate()
            .try_for_each(|(index, (branch, open))| self.child(index, &branch.node, open))
    }
}
