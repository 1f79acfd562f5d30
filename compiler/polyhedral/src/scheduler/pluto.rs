//! Finds a permutable band, one member at a time, after Bondhugula et al., "A practical automatic polyhedral
//! parallelizer and locality optimizer" (PLDI 2008).
//!
//! Pluto bounds distances by an affine function of the parameters. Here a distance is zero, small, or of no
//! interest, so that a loop of constant length is treated as one of parametric length is.
//!
//! Each member is an affine function for each statement. It is independent of the members before it, and no dependence
//! that was open at the start of the band goes backward in it. That is what lets the band be tiled. With distances `(1,
//! -1)`, `(1, 0)` and `(1, 1)`, the loop over `i` cannot be a member, but a skewed one can:
//!
//! ```text
//! for t:  for i:  a[t + 1][i] = f(a[t][i - 1], a[t][i], a[t][i + 1])    =>    the band (t, t + i)
//! ```

use super::Candidate;
use super::arithmetic::restrict_span;
use super::graph::{Edge, Graph};
use super::program::{Program, Reach};
use super::search::{Progress, integer_row};
use crate::{Budget, Result};

/// The largest distance that counts as small.
const SMALL_DISTANCE: i64 = 8;

/// What a member is asked for besides validity.
#[derive(Clone, Copy)]
struct Wish {
    coincident: bool,
    /// Proximity distances are small.
    close: bool,
    reach: Reach,
}

/// Best first. Each member leaves the next less choice, so a wish that fails once is not tried again.
const WISHES: [Wish; 5] = [
    Wish { coincident: true, close: true, reach: Reach::Near },
    Wish { coincident: true, close: false, reach: Reach::Near },
    Wish { coincident: false, close: true, reach: Reach::Near },
    Wish { coincident: false, close: false, reach: Reach::Near },
    Wish { coincident: false, close: false, reach: Reach::Far },
];

/// What a band must achieve for the search to go on.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    /// So many leading members are coincident.
    pub coincident: usize,
    /// Every member keeps the proximity distances of so many of the last edges small.
    pub close_edges: usize,
    /// The statements cannot be distributed, so a first member is worth a large shift.
    pub inseparable: bool,
}

/// The deepest permutable band found for the sorted statements of `group`. It stops early if it misses `needs`.
pub(super) fn find_band(
    graph: &Graph,
    group: &[usize],
    edges: &[Edge],
    needs: Needs,
    max_coefficient: i64,
    budget: &Budget,
) -> Result<Candidate> {
    let statements = || group.iter().map(|&index| &graph.statements[index]);
    let mut band =
        Candidate { statements: statements().map(|s| s.tuple.clone()).collect(), rows: Vec::new(), coincident: 0 };
    let mut free: Vec<Vec<Vec<i64>>> = statements().map(|statement| statement.free.clone()).collect();
    let coincident_is_close = edges.iter().all(|edge| edge.kinds.coincidence || !edge.kinds.proximity);
    let all_are_coincident = edges.iter().all(|edge| !edge.kinds.coincidence);
    let all_are_close = edges.iter().all(|edge| !edge.kinds.proximity);
    for wish in WISHES {
        let same_as_earlier = !wish.close && if wish.coincident { coincident_is_close } else { all_are_close }
            || !wish.coincident && all_are_coincident;
        let allowed = match wish.reach {
            Reach::Near => !same_as_earlier,
            _ => needs.inseparable && band.rows.is_empty() && group.len() > 1,
        };
        if !wish.coincident && band.coincident < needs.coincident {
            break;
        }
        // Statements with fewer loops left than the others may wait, and take their loops later in the band.
        while let Some(deepest @ 1..) = free.iter().map(Vec::len).max().filter(|_| allowed) {
            let progress = free.iter().enumerate().filter(|(_, directions)| directions.len() == deepest);
            let progress: Vec<_> = progress.map(|(position, directions)| Progress { position, directions }).collect();
            let mut program = program(graph, group, edges, wish, needs, max_coefficient);
            let Some(rows) = integer_row(&mut program, &progress, budget)? else { break };
            for (directions, row) in free.iter_mut().zip(&rows) {
                restrict_span(directions, &row[1 + graph.n_params..])?;
            }
            band.rows.push(rows);
            band.coincident += usize::from(wish.coincident);
        }
    }
    Ok(band)
}

/// Whether the group has a member that carries no coincidence constraint.
pub(super) fn has_coincident_member(
    graph: &Graph,
    group: &[usize],
    edges: &[Edge],
    max_coefficient: i64,
    budget: &Budget,
) -> Result<bool> {
    let needs = Needs { coincident: usize::MAX, ..Needs::default() };
    Ok(find_band(graph, group, edges, needs, max_coefficient, budget)?.coincident > 0)
}

fn program<'a>(
    graph: &Graph,
    group: &'a [usize],
    edges: &'a [Edge],
    wish: Wish,
    needs: Needs,
    max_coefficient: i64,
) -> Program<'a> {
    let mut program = Program::new(graph, group, wish.reach, max_coefficient);
    let bound = program.add_allowance(SMALL_DISTANCE);
    for (index, edge) in edges.iter().enumerate() {
        let level = wish.coincident && edge.kinds.coincidence;
        let close = (wish.close || index + needs.close_edges >= edges.len()) && edge.kinds.proximity;
        for (sign, strict) in [(1, level || edge.kinds.validity), (-1, level)] {
            if strict || close {
                program.demand(edge, sign, (!strict).then_some(bound), 0);
            }
        }
    }
    program
}
