//! Confines loops to a box of tile members, and finds out which boxes they reach.
//!
//! Tiles are cut from the generated loops and not from the schedule, so their sizes may be chosen at run time and the
//! engine only ever scans the untiled nest.

use super::code::{Call, Code, Function, Loop, Mark};
use crate::constraints;
use crate::linear::{Linear, Test, Var};

/// Stands for a member's value while its range is worked out.
const MEMBER: Var = Var::Local(u32::MAX);

/// One side of a box: the instances where `member` lies from `low` to `high`.
#[derive(Clone)]
pub struct Window {
    pub member: Function,
    pub low: Linear,
    pub high: Linear,
}

impl Window {
    fn constraints(&self, call: &Call) -> [Linear; 2] {
        let value = self.member.at(call);
        [&value - &self.low, &self.high - &value]
    }
}

/// What must hold for a piece of code to run anything.
#[derive(Default)]
struct Needs {
    /// Not yet enforced by any loop or test in it.
    owed: Vec<Linear>,
    /// Enforced already; they only spare an outer loop its empty iterations.
    implied: Vec<Linear>,
}

fn guarded(code: Vec<Code>, constraints: Vec<Linear>) -> Vec<Code> {
    if constraints.is_empty() {
        code
    } else {
        vec![Code::If { test: Test::all(constraints), then: code, otherwise: Vec::new() }]
    }
}

/// `block`, with each nest of loops in it under a test of the parameters for which it has any instance.
///
/// An empty loop that was moved inward would else be met in every iteration of the others.
pub fn unless_empty(block: Vec<Code>) -> Vec<Code> {
    let needs = |code: &Code| {
        let needs_of = |path: &Path<'_>| Needs {
            owed: Vec::new(),
            implied: constraints::eliminate(path.constraints.clone(), &path.vars()),
        };
        let each: Vec<Needs> = paths(std::slice::from_ref(code)).iter().map(needs_of).collect();
        Needs::shared(&each.iter().collect::<Vec<&Needs>>()).implied
    };
    let tested = |code: Code| match code {
        Code::Loop(_) | Code::Marked(Mark::Tile(_), _) => {
            let constraints = needs(&code);
            guarded(vec![code], constraints)
        }
        Code::Marked(mark, body) => vec![Code::Marked(mark, unless_empty(body))],
        Code::If { test, then, otherwise } => {
            vec![Code::If { test, then: unless_empty(then), otherwise: unless_empty(otherwise) }]
        }
        Code::Call(_) => vec![code],
    };
    block.into_iter().flat_map(tested).collect()
}

/// `block`, running only the instances inside `windows`.
pub fn confine(block: &[Code], windows: &[Window]) -> Vec<Code> {
    let (block, needs) = confine_block(block, windows);
    guarded(block, needs.owed)
}

impl Needs {
    /// What holds wherever one of `parts` runs.
    fn shared(parts: &[&Needs]) -> Needs {
        let Some(first) = parts.first() else { return Needs::default() };
        let owed: Vec<Linear> =
            first.owed.iter().filter(|owed| parts.iter().all(|part| part.owed.contains(owed))).cloned().collect();
        let loosest = |constraint: &Linear| {
            let twin = |part: &&Needs| {
                part.owed.iter().chain(&part.implied).filter(|other| other.terms() == constraint.terms()).min().cloned()
            };
            parts.iter().map(twin).collect::<Option<Vec<Linear>>>()?.into_iter().max()
        };
        Needs {
            implied: first
                .owed
                .iter()
                .chain(&first.implied)
                .filter(|one| !owed.contains(one))
                .filter_map(loosest)
                .collect(),
            owed,
        }
    }

    /// `code`, under a test of what it owes beyond `shared`.
    fn settle(self, code: Vec<Code>, shared: &Needs) -> Vec<Code> {
        guarded(code, self.owed.into_iter().filter(|constraint| !shared.owed.contains(constraint)).collect())
    }
}

fn confine_block(block: &[Code], windows: &[Window]) -> (Vec<Code>, Needs) {
    let parts: Vec<(Code, Needs)> = block.iter().map(|code| confine_code(code, windows)).collect();
    let shared = Needs::shared(&parts.iter().map(|(_, needs)| needs).collect::<Vec<&Needs>>());
    (parts.into_iter().flat_map(|(code, needs)| needs.settle(vec![code], &shared)).collect(), shared)
}

fn confine_code(code: &Code, windows: &[Window]) -> (Code, Needs) {
    match code {
        Code::Call(call) => {
            let owed = constraints::simplified(windows.iter().flat_map(|window| window.constraints(call)));
            (code.clone(), Needs { owed, implied: Vec::new() })
        }
        Code::Marked(mark, body) => {
            let (body, needs) = confine_block(body, windows);
            (Code::Marked(mark.clone(), body), needs)
        }
        Code::If { test, then, otherwise } if otherwise.is_empty() => {
            let (then, needs) = confine_block(then, windows);
            (Code::If { test: test.clone(), then, otherwise: Vec::new() }, needs)
        }
        Code::If { test, then, otherwise } => {
            let (then, otherwise) = (confine_block(then, windows), confine_block(otherwise, windows));
            let shared = Needs::shared(&[&then.1, &otherwise.1]);
            let [then, otherwise] = [then, otherwise].map(|(block, needs)| needs.settle(block, &shared));
            (Code::If { test: test.clone(), then, otherwise }, shared)
        }
        Code::Loop(the_loop) => {
            let var = the_loop.var;
            let (body, mut needs) = confine_block(&the_loop.body, windows);
            let (mut own, hidden): (Vec<Linear>, Vec<Linear>) =
                needs.owed.extract_if(.., |owed| owed.uses(var)).partition(|owed| owed.slope(var).is_some());
            own.extend(needs.implied.extract_if(.., |implied| implied.uses(var)));
            if own.is_empty() {
                let scanned = windows.iter().filter(|window| scans(code, var, window));
                own.extend(scanned.flat_map(|window| [-&window.low + &var.into(), &window.high - &var.into()]));
            }
            needs.implied.extend(constraints::combined(&own, &[&own[..], &the_loop.constraints()].concat(), var));
            let (lower, upper) = constraints::bounds(&own, var);
            let (lower, upper) = ([&the_loop.lower[..], &lower].concat(), [&the_loop.upper[..], &upper].concat());
            let (lower, upper) = (Linear::merge_parallel(lower, i64::max), Linear::merge_parallel(upper, i64::min));
            (Code::Loop(Loop { lower, upper, body: guarded(body, hidden), ..*the_loop }), needs)
        }
    }
}

/// Whether the counter `var` of `the_loop` is the window's member in every statement. One that runs in a single
/// iteration may name that iteration without the counter.
fn scans(the_loop: &Code, var: Var, window: &Window) -> bool {
    let paths = paths(std::slice::from_ref(the_loop));
    let gap = |path: &Path<'_>| window.member.at(path.call) - &var.into();
    let is_plain = |path: &Path<'_>| gap(path).as_constant() == Some(0);
    let never =
        |path: &Path<'_>, beyond: Linear| constraints::is_infeasible(&[&path.constraints[..], &[beyond]].concat());
    paths.iter().any(is_plain)
        && paths.iter().all(|path| is_plain(path) || (never(path, gap(path) - 1) && never(path, -gap(path) - 1)))
}

/// One statement in a piece of code, with the loops and tests on the way to it.
#[derive(Clone)]
pub struct Path<'code> {
    pub call: &'code Call,
    pub loops: Vec<&'code Loop>,
    pub constraints: Vec<Linear>,
    /// Whether the constraints say all that the tests do.
    pub is_exact: bool,
}

pub fn paths(block: &[Code]) -> Vec<Path<'_>> {
    fn collect<'code>(
        block: &'code [Code],
        loops: &[&'code Loop],
        known: &[Linear],
        is_exact: bool,
        found: &mut Vec<Path<'code>>,
    ) {
        for code in block {
            match code {
                Code::Call(call) => found.push(Path {
                    call,
                    loops: loops.to_vec(),
                    constraints: constraints::simplified(known.to_vec()),
                    is_exact,
                }),
                Code::Marked(_, body) => collect(body, loops, known, is_exact, found),
                Code::Loop(inner) => collect(
                    &inner.body,
                    &[loops, &[inner]].concat(),
                    &[known, &inner.constraints()].concat(),
                    is_exact,
                    found,
                ),
                Code::If { test, then, otherwise } => {
                    for (test, block) in [(test.clone(), then), (test.negated(), otherwise)] {
                        let mut known = known.to_vec();
                        let is_whole = test.implies(&mut known);
                        collect(block, loops, &known, is_exact && is_whole, found);
                    }
                }
            }
        }
    }
    let mut found = Vec::new();
    collect(block, &[], &[], true, &mut found);
    found
}

impl Path<'_> {
    pub fn vars(&self) -> Vec<Var> {
        self.loops.iter().map(|the_loop| the_loop.var).collect()
    }

    /// Lower and upper bounds on `value` that hold throughout the path's loops. Neither list is empty.
    pub fn bounds(&self, value: &Linear, windows: &[Window]) -> (Vec<Linear>, Vec<Linear>) {
        let gap = value - &MEMBER.into();
        let known =
            self.constraints.iter().cloned().chain(windows.iter().flat_map(|window| window.constraints(self.call)));
        let (lower, upper) =
            constraints::bounds(&constraints::eliminate(known.chain([-&gap, gap]).collect(), &self.vars()), MEMBER);
        // Elimination drops a bound with a counter under a division, and what is left may allow 2^31 empty tiles.
        let is_affine = self.constraints.iter().all(|bound| self.loops.iter().all(|it| bound.slope(it.var).is_some()));
        let or_rough = |mut bounds: Vec<Linear>, sign: i64| {
            bounds.extend((bounds.is_empty() || !is_affine).then(|| self.extreme(value, sign)));
            bounds
        };
        (or_rough(lower, -1), or_rough(upper, 1))
    }

    /// A bound on how many iterations one run of `the_loop` has.
    pub fn iterations(&self, the_loop: &Loop) -> Linear {
        let (lower, upper) = self.bounds(&the_loop.var.into(), &[]);
        let vars = self.vars();
        let widths = the_loop.upper.iter().flat_map(|high| the_loop.lower.iter().map(move |low| high - low));
        let fixed = widths.filter(|width| !width.mentions(&|var| vars.contains(&var)));
        let widest = Linear::least(upper) - &Linear::greatest(lower);
        Linear::least(fixed.chain([widest])) + 1
    }

    /// An upper bound on `value`, or with `sign` -1 a lower one, by interval arithmetic over the loops' own bounds.
    fn extreme(&self, value: &Linear, sign: i64) -> Linear {
        self.loops
            .iter()
            .rev()
            .fold(value.clone(), |value, the_loop| value.extreme_over(the_loop.var, &the_loop.range(), sign))
    }
}

/// A range that holds every value of `member` in `paths`, within `windows`.
pub fn range(paths: &[Path<'_>], member: &Function, windows: &[Window]) -> (Linear, Linear) {
    let (lower, upper): (Vec<Vec<Linear>>, Vec<Vec<Linear>>) =
        paths.iter().map(|path| path.bounds(&member.at(path.call), windows)).unzip();
    (loosest(lower, -1), loosest(upper, 1))
}

/// A bound that covers every list of bounds: upper ones, or with `sign` -1 lower ones.
fn loosest(lists: Vec<Vec<Linear>>, sign: i64) -> Linear {
    let tightest = |bounds: Vec<Linear>| if sign > 0 { Linear::least(bounds) } else { Linear::greatest(bounds) };
    let shared = |bound: &Linear| {
        let twins = lists.iter().map(|list| {
            list.iter().filter(|other| other.terms() == bound.terms()).map(|other| other.constant * sign).min()
        });
        twins.collect::<Option<Vec<i64>>>()?.into_iter().max().map(|constant| bound - bound.constant + constant * sign)
    };
    let common: Vec<Linear> = lists[0].iter().filter_map(shared).collect();
    // A shared bound that depends on a parameter may be far looser than those that the lists have of their own.
    let is_whole = lists.iter().all(|list| list.len() == common.len());
    if is_whole || common.iter().any(|bound| bound.as_constant().is_some()) {
        return tightest(common);
    }
    let each = lists.into_iter().map(tightest);
    if sign > 0 { Linear::greatest(each) } else { Linear::least(each) }
}
