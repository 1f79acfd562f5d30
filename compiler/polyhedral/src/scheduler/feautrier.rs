//! Finds a member that carries as many dependences as it can, after Feautrier, "Some efficient solutions to the
//! affine scheduling problem, part II" (1992).
//!
//! No open dependence goes backward in the member, and the dependences that go strictly forward need no further care.
//! So each such member leaves less to order, which makes this the fallback where no permutable band exists:
//!
//! ```text
//! for i:  for j:  a[i][j] = a[i - 1][j] + a[i][j - 1]    =>    i + j, which carries both dependences
//! ```

use super::graph::{Edge, Graph, Row};
use super::program::{Program, Reach};
use super::search::{integer_row, scaled_row};
use crate::{Budget, Result};

/// A valid row for the sorted statements of `group` that orders some open pair.
///
/// The last attempt asks only that some edge lose a dimension. Any affine schedule of the edges starts with such a
/// row, so if there is none then there is no schedule.
pub(super) fn carrying_row(
    graph: &Graph,
    group: &[usize],
    edges: &[Edge],
    max_coefficient: i64,
    budget: &Budget,
) -> Result<Option<Vec<Row>>> {
    for (reach, whole_edges) in [(Reach::Far, true), (Reach::Anywhere, true), (Reach::Anywhere, false)] {
        let mut program = Program::new(graph, group, reach, max_coefficient);
        for edge in edges.iter().filter(|edge| edge.kinds.validity) {
            let missed = program.add_allowance(1);
            if whole_edges {
                program.demand(edge, 1, Some(missed), 1);
            } else {
                program.demand(edge, 1, None, 0);
                let mut inside = program.distance_at(edge, &edge.pairs.inner_point()?, 1);
                inside.terms.push((missed, 1));
                inside.constant = -1;
                program.cuts.push(inside);
            }
        }
        let rows = match reach {
            Reach::Anywhere => scaled_row(&mut program, budget)?,
            _ => integer_row(&mut program, &[], budget)?,
        };
        // A row costs something unless it is all zeros, so it is chosen only if it carries something.
        if let Some(rows) = rows.filter(|rows| rows.iter().flatten().any(|&entry| entry != 0)) {
            return Ok(Some(rows));
        }
    }
    Ok(None)
}
