//! Turns the blocks of a nest into a tree of counted loops and conditions.
//!
//! Polynomials in the tree have counters that start where the source's do, so that a triangle stays a triangle.

use rustc_hash::FxHashMap;

use crate::assumptions::{Assumptions, Domain};
use crate::flow::{LoopId, Shape};
use crate::ir::{Block, Opcode, Place, Scalar, Value};
use crate::polynomial::{Atom, Polynomial};
use crate::refusal::{Outcome, Refusal};
use crate::symbolic::{Count, Limit, Reader};

/// Control flow that is no tree is made one by repeating blocks, up to this many in all.
const MOST_BLOCKS: usize = 400;
const DEEPEST_NEST: usize = 12;
const COUNTER_LIMIT: i128 = 1 << 40;

pub enum Node {
    /// The instructions between the phis and the terminator.
    Body(Block),
    /// Gives the phis of `to` their values.
    Edge {
        from: Block,
        to: Block,
    },
    /// Each arm ends with the phis of `join` set.
    If {
        condition: Condition,
        arms: [Vec<Node>; 2],
        join: Block,
        branch: Value,
    },
    Loop(Loop),
}

pub enum Condition {
    /// None is negative.
    Affine(Vec<Polynomial>),
    Data(Value),
}

pub struct Loop {
    pub id: LoopId,
    pub shape: Shape,
    pub first: Polynomial,
    /// The body runs while `step * (counter - first) < excess`.
    pub limits: Vec<Limit>,
    pub body: Vec<Node>,
    pub place: Place,
}

pub struct Scanner<'a> {
    pub reader: Reader<'a>,
    pub assumptions: Assumptions,
    /// Where each block runs; a block that is repeated has several.
    pub domains: FxHashMap<Block, Vec<Domain>>,
    /// The values that branches on data test, each with its block.
    pub tested: Vec<(Value, Block)>,
    /// The first value of each counter, in terms of the iterations that the outer loops have finished.
    origins: Vec<(LoopId, Polynomial)>,
    blocks: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(reader: Reader<'a>) -> Self {
        let (assumptions, domains, tested, origins, blocks) = Default::default();
        Self { reader, assumptions, domains, tested, origins, blocks }
    }

    /// From the reader's counters to the tree's.
    pub fn shifted(&self, polynomial: &Polynomial) -> Polynomial {
        self.origins.iter().rev().fold(polynomial.clone(), |rest, (id, origin)| {
            let counter = Atom::Counter(*id);
            rest.substitute(counter, &(Polynomial::from(counter) - origin))
        })
    }

    /// Requires needs that are in the reader's counters.
    pub fn require(&mut self, needs: &[Polynomial], domain: &Domain, culprit: Value) -> Outcome<()> {
        let fails = Refusal::new(culprit, "depends on a number that may wrap around");
        let mut require = |need: &Polynomial| {
            let need = self.shifted(need);
            self.assumptions.require(&need, &domain.constraints)
        };
        needs.iter().try_for_each(&mut require).ok_or(fails)
    }

    /// The nodes from the start of `block`, whose phis are set unless it heads a loop, up to `stop`.
    pub fn sequence(&mut self, mut block: Block, stop: Block, domain: &Domain) -> Outcome<Vec<Node>> {
        let mut nodes = Vec::new();
        while block != stop {
            let end = block.terminator();
            if let Some(id) = self.reader.flow.loop_headed_by(block) {
                let counted = self.counted_loop(id, domain)?;
                let (from, to) = (counted.shape.exiting, counted.shape.exit);
                nodes.extend([Node::Loop(counted), Node::Edge { from, to }]);
                block = to;
            } else if end.has(Opcode::LLVMBr) {
                nodes.push(self.body(block, domain)?);
                block = self.branch(block, domain, &mut nodes)?;
            } else {
                return Err(Refusal::new(end, "is not a plain branch"));
            }
        }
        Ok(nodes)
    }

    fn body(&mut self, block: Block, domain: &Domain) -> Outcome<Node> {
        self.blocks += 1;
        if self.blocks > MOST_BLOCKS {
            return Err(Refusal::new(block.terminator(), "is one of too many"));
        }
        self.domains.entry(block).or_default().push(domain.clone());
        Ok(Node::Body(block))
    }

    fn edge(&self, from: Block, to: Block) -> Option<Node> {
        self.reader.flow.loop_headed_by(to).is_none().then_some(Node::Edge { from, to })
    }

    /// Adds what the branch that ends `block` leads to, up to where its ways meet, and returns that block.
    fn branch(&mut self, block: Block, domain: &Domain, nodes: &mut Vec<Node>) -> Outcome<Block> {
        let (branch, mut targets) = (block.terminator(), block.successors());
        let Some(test) = block.condition() else {
            nodes.extend(self.edge(block, targets[0]));
            return Ok(targets[0]);
        };
        if let Some(is_contiguous) = self.reader.contiguity(test) {
            self.require(&[is_contiguous], domain, branch)?;
            nodes.extend(self.edge(block, targets[0]));
            return Ok(targets[0]);
        }
        let join = self.reader.flow.join(block).ok_or(Refusal::new(branch, "leads to a loop with several exits"))?;
        let affine = [true, false].into_iter().find_map(|truth| {
            let conjunction = self.reader.conjunction(test, truth, block).filter(|all| all.differences.is_empty())?;
            self.require(&conjunction.needs, domain, branch).ok()?;
            Some((truth, conjunction.constraints.iter().map(|each| self.shifted(each)).collect::<Vec<Polynomial>>()))
        });
        let (condition, domains) = match affine {
            Some((truth, constraints)) => {
                targets.rotate_left(usize::from(!truth));
                let otherwise = match &constraints[..] {
                    [only] => domain.and([-only + -1]),
                    _ => domain.loosened(),
                };
                (Condition::Affine(constraints.clone()), [domain.and(constraints), otherwise])
            }
            None => {
                self.tested.push((test, block));
                (Condition::Data(test), [domain.loosened(), domain.loosened()])
            }
        };
        let mut arm = |side: usize| {
            let entry = self.edge(block, targets[side]);
            Ok(entry.into_iter().chain(self.sequence(targets[side], join, &domains[side])?).collect())
        };
        nodes.push(Node::If { condition, arms: [arm(0)?, arm(1)?], join, branch });
        Ok(join)
    }

    fn counted_loop(&mut self, id: LoopId, outer: &Domain) -> Outcome<Loop> {
        let the_loop = &self.reader.flow[id];
        let refuse = |reason: &str| Refusal::of_loop(the_loop.place, reason);
        let shape = the_loop.shape.ok_or_else(|| refuse("has more than one exit, or one in its middle"))?;
        let test = shape.exiting.terminator();
        let Count { mut limits, needs } =
            self.reader.count(id).ok_or_else(|| refuse("does not count to a bound that is affine"))?;
        if outer.corners.len() >= DEEPEST_NEST {
            return Err(refuse("is nested too deep"));
        }
        if let Err(at) = self.origins.binary_search_by_key(&id, |(id, _)| *id) {
            let origin = self.origin(id, shape);
            self.origins.insert(at, (id, origin));
        }
        let counter = Atom::Counter(id);
        let done = self.shifted(&counter.into());
        let first = Polynomial::from(counter) - &done;
        for Limit { excess, step } in &mut limits {
            if shape.is_rotated() {
                *excess = excess.clone() + *step;
                let runs_once = self.require(&[excess.clone() + -1], outer, test);
                runs_once.map_err(|_| refuse("runs once although its test has already failed"))?;
            }
            *excess = self.shifted(excess);
        }
        let within = limits.iter().map(|limit| limit.excess.clone() - &(&done * limit.step) + -1);
        let mut domain = outer.and(within.chain([done.clone()]));
        let last = if limits[0].step == 1 { first.clone() + &limits[0].excess + -1 } else { first.clone() };
        domain.corners.push((counter, [first.clone(), last]));
        for end in [Polynomial::from(counter), -&Polynomial::from(counter)] {
            let is_small = self.assumptions.require(&(end + COUNTER_LIMIT), &domain.constraints);
            is_small.ok_or_else(|| refuse("has bounds that are too large"))?;
        }

        let mut body = Vec::new();
        let mut next = if shape.is_rotated() {
            self.require(&needs, &domain, test)?;
            body.push(self.body(shape.header, &domain)?);
            shape.header
        } else {
            // The test is made once on entry, and again after each iteration.
            let at = |value: Polynomial| needs.iter().map(|need| need.substitute(counter, &value)).collect::<Vec<_>>();
            self.require(&at(0.into()), outer, test)?;
            self.require(&at(Polynomial::from(counter) + 1), &domain, test)?;
            let inside = shape.header.successors().into_iter().find(|&block| block != shape.exit);
            let inside = inside.expect("a header has a successor in its loop");
            body.push(self.body(shape.header, outer)?);
            body.extend(self.edge(shape.header, inside));
            inside
        };
        if shape.header != shape.latch {
            if shape.is_rotated() {
                if !shape.header.terminator().has(Opcode::LLVMBr) {
                    return Err(Refusal::new(shape.header.terminator(), "is not a plain branch"));
                }
                next = self.branch(shape.header, &domain, &mut body)?;
            }
            body.extend(self.sequence(next, shape.latch, &domain)?);
            body.push(self.body(shape.latch, &domain)?);
        }
        Ok(Loop { id, shape, first, limits, body, place: the_loop.place })
    }

    /// Where the loop's main unit-step variable starts, negated if it counts down. Any choice would be correct.
    fn origin(&mut self, id: LoopId, shape: Shape) -> Polynomial {
        let counter = Atom::Counter(id);
        let mut phis: Vec<Value> = shape.header.phis().filter(|phi| phi.scalar() != Some(Scalar::Pointer)).collect();
        // A variable that only counts is used just by its own step and by the test.
        phis.sort_by_key(|phi| {
            phi.users().all(|user| user.int_predicate().is_some() || user == phi.incoming(shape.latch))
        });
        let start = |phi: Value| {
            let value = self.reader.read(phi, shape.header)?.polynomial;
            let step = Some(value.coefficient(&[counter])).filter(|step| step.abs() == 1)?;
            let start = &value.substitute(counter, &0.into()) * step;
            (value.is_affine() && start.terms().all(|(_, coefficient)| coefficient.abs() < 1 << 16)).then_some(start)
        };
        phis.into_iter().find_map(start).unwrap_or_default()
    }
}
