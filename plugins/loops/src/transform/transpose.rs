//! Keeps a transposed copy of a matrix whose columns a serial inner loop walks.
//!
//! If dependences keep that loop innermost, each step would touch another page. Every store also goes to the copy,
//! which is cheap if the stores lie outside the loop, or stay in one place throughout it. The copy thus always equals
//! the matrix. The schedule is checked against the nest as written, and again with the copy in it.
//!
//! ```text
//! for k: ... t[i][k] + t[k][j]    =>    for k: ... t[i][k] + copy[j][k]
//! t[i][j] = ...                         t[i][j] = copy[j][i] = ...
//! ```

use skewer_framework::{Builder, Position};
use skewer_poly::{self as poly, Tiling};
use skewer_polyhedral::{Band, Branch, Budget, Member, Node, Result, Set, Space, Tuple};

use crate::affine_map;
use crate::linear::{Linear, Var};
use crate::model::{Access, Annotation, Model, Schedule, Statement, Tile};

const LARGEST_COPY: i64 = 1 << 26;
/// The side of the tiles in which the copy is first made.
const SIDE: i64 = 32;

/// The rows and columns of the matrix, if the innermost loop of `reader` reads it by columns and a copy can be kept.
pub fn copied_shape<'ir>(model: &Model<'ir>, reader: &Statement<'ir>, read: &Access<'ir>) -> Option<[i64; 2]> {
    let innermost = (reader.depth() >= 3).then(|| Var::Dim(reader.depth() as u32 - 1))?;
    let slopes: Vec<Option<i64>> = read.subscripts.affine()?.iter().map(|it| it.slope(innermost)).collect();
    if read.writes || !read.certain || slopes != [Some(1), Some(0)] {
        return None;
    }
    let shape = model.arrays[read.array].value.ty().shape()?;
    let (rows, columns) = (shape[0]?, shape[1]?);
    let accesses = model.statements.iter().flat_map(|statement| &statement.accesses);
    let mut stores = accesses.filter(|access| access.writes && access.array == read.array);
    let is_cheap =
        |store: &Access<'ir>| store.subscripts.affine().is_some_and(|it| !it.iter().any(|it| it.uses(innermost)));
    let fits = rows.checked_mul(columns).is_some_and(|count| (1..=LARGEST_COPY).contains(&count));
    (fits && stores.all(is_cheap)).then_some([rows, columns])
}

/// Adds to the nest the copy that `schedule` asks for, if any, and returns the schedule that also makes it.
pub fn apply<'ir>(
    model: &Model<'ir>,
    schedule: &Schedule<'ir>,
    budget: &Budget,
    b: &mut Builder<'ir>,
) -> Result<Option<Schedule<'ir>>> {
    let wish = schedule.annotations.iter().find_map(|annotation| {
        let Annotation::Group(group) = annotation else { return None };
        let reader = &model.statements[model.statement_named(&group.statement)?];
        let read = reader.accesses.get(group.transposed?)?;
        Some((reader, read, copied_shape(model, reader, read)?))
    });
    let (Some((reader, read, shape)), None) = (wish, model.statement_named("Transpose")) else { return Ok(None) };
    // Only what the program reads is known to exist.
    let space = Space::set(model.parameters.clone(), Tuple::named("Transpose", 2));
    let needed = model.footprint(reader, read, budget)?.range(budget)?.coalesce(budget)?.with_space(space.clone());
    add_copy(model, reader, read, shape, &needed, b);

    let member = |dim: usize| {
        let row = (0..=space.n_vars()).map(|column| (column == space.out_column(dim)).into()).collect();
        Member::from_rows([(space.clone(), row)])
    };
    let has_threads = |it: &Annotation<'_>| matches!(it, Annotation::Tile(it) if matches!(it.tiling, Tiling::Parallel | Tiling::Wavefront));
    let tiling = if schedule.annotations.iter().any(has_threads) { Tiling::Parallel } else { Tiling::Serial };
    let (members, mut extended) = (vec![member(1), member(0)], schedule.clone());
    let tile = Annotation::Tile(Tile::new(tiling, members.clone(), vec![SIDE; 2]));
    let copying = extended.annotate(tile, Node::band(Band::new(members), Node::Leaf));
    let all: Vec<_> = model.statements.indices().collect();
    extended.root = Node::Sequence(vec![
        Branch { filter: [Set::universe(space)].into_iter().collect(), node: copying },
        Branch { filter: model.filter(&all), node: schedule.root.clone() },
    ]);
    Ok(Some(extended))
}

fn add_copy<'ir>(
    model: &Model<'ir>,
    reader: &Statement<'ir>,
    read: &Access<'ir>,
    [rows, columns]: [i64; 2],
    needed: &Set,
    b: &mut Builder<'ir>,
) {
    let (context, array) = (b.context(), model.arrays[read.array].value);
    let map = |depth: usize, results: &[Linear]| affine_map::write(context, depth, model.parameters.len(), results);
    let transposed = |depth: usize, access: &Access<'ir>| {
        map(depth, &access.subscripts.affine().unwrap_or(&[]).iter().rev().cloned().collect::<Vec<Linear>>())
    };
    let copy = b.at(Position::start(model.nest.statements.block()), |b| {
        let ty = array.ty().element().memref(&[Some(columns), Some(rows)]);
        let copy = poly::temporary(b, map(0, &[columns.into(), rows.into()]), ty);
        let (row, column) = (Linear::dim(0), Linear::dim(1));
        let first = model.statements.iter().map(|statement| statement.position[0] - 1).min().unwrap_or_default();
        let body = poly::statement(b, &needed.to_string(), vec![first, 0, 0]).body;
        b.build_block(body, &[], |b, _| {
            let value = poly::load(b, array, map(2, &[row.clone(), column.clone()]));
            poly::store(b, value, copy, map(2, &[column, row]));
        });
        copy
    });
    for writer in &model.statements {
        for store in writer.accesses.iter().filter(|access| access.writes && access.array == read.array) {
            let subscripts = transposed(writer.depth(), store);
            b.at(Position::after(store.op), |b| poly::store(b, store.op.operand(0), copy, subscripts));
        }
    }
    b.set_operand(read.op, 0, copy);
    b.set_attr(read.op, "subscripts", Some(transposed(reader.depth(), read).to_attr()));
}
