//! Keeps a transposed copy of a matrix whose columns a serial inner loop walks.
//!
//! Where dependences pin that loop innermost, each step would touch another page. Every store also goes to the copy,
//! which is cheap if the stores lie outside the loop, or stay in one place throughout it.

use skewer_framework::{Builder, Position};
use skewer_poly as poly;
use skewer_polyhedral::{Budget, Space, Tuple};

use crate::affine_map;
use crate::linear::{Linear, Var};
use crate::model::{Access, Model};

const LARGEST_COPY: i64 = 1 << 26;

/// Mirrors the matrix that the innermost loop of `statement` reads by columns, and says whether there was one.
pub fn mirror<'ir>(model: &Model<'ir>, statement: usize, budget: &Budget, b: &mut Builder<'ir>) -> bool {
    let reader = &model.statements[statement];
    let Some(innermost) = (reader.depth() >= 3).then(|| Var::Dim(reader.depth() as u32 - 1)) else { return false };
    let slopes = |access: &Access<'ir>| {
        access.subscripts.as_ref()?.iter().map(|subscript| subscript.slope(innermost)).collect::<Option<Vec<i64>>>()
    };
    let Some(read) =
        reader.accesses.iter().find(|access| !access.writes && access.certain && slopes(access) == Some(vec![1, 0]))
    else {
        return false;
    };
    let array = model.arrays[read.array];
    let Some([Some(rows), Some(columns)]) = array.ty().shape().map(|shape| [shape[0], shape[1]]) else { return false };
    let stores =
        model.statements.iter().flat_map(|statement| statement.accesses.iter().map(move |access| (statement, access)));
    let stores: Vec<_> = stores.filter(|(_, access)| access.writes && access.array == read.array).collect();
    let is_cheap = |access: &Access<'ir>| {
        access
            .subscripts
            .as_ref()
            .is_some_and(|subscripts| !subscripts.iter().any(|subscript| subscript.uses(innermost)))
    };
    let is_reached = rows.checked_mul(columns).is_some_and(|count| (1..=LARGEST_COPY).contains(&count));
    if !is_reached || !stores.iter().all(|(_, access)| is_cheap(access)) {
        return false;
    }

    // Only what the program reads is known to exist.
    let Ok(needed) = model.footprint(reader, read, budget).and_then(|touched| touched.range(budget)?.coalesce(budget))
    else {
        return false;
    };
    let needed = needed.with_space(Space::set(model.parameters.clone(), Tuple::named("Transpose", 2)));

    let (context, block) = (b.context(), model.nest.statements.block());
    let map = |depth: usize, results: &[Linear]| affine_map::write(context, depth, model.parameters.len(), results);
    let transposed = |depth: usize, access: &Access<'ir>| {
        map(depth, &access.subscripts.iter().flatten().rev().cloned().collect::<Vec<Linear>>())
    };
    let copy = b.at(Position::start(block), |b| {
        let copy = poly::temporary(
            b,
            map(0, &[columns.into(), rows.into()]),
            array.ty().element().memref(&[Some(columns), Some(rows)]),
        );
        let (row, column) = (Linear::dim(0), Linear::dim(1));
        let first = model.statements.iter().map(|statement| statement.position[0] - 1).min().unwrap_or_default();
        let body = poly::statement(b, &needed.to_string(), vec![first, 0, 0]).body;
        b.build_block(body, &[], |b, _| {
            let value = poly::load(b, array, map(2, &[row.clone(), column.clone()]));
            poly::store(b, value, copy, map(2, &[column, row]));
        });
        copy
    });
    for (writer, store) in stores {
        b.at(Position::after(store.op), |b| {
            poly::store(b, store.op.operand(0), copy, transposed(writer.depth(), store))
        });
    }
    b.set_operand(read.op, 0, copy);
    b.set_attr(read.op, "subscripts", Some(transposed(reader.depth(), read).to_attr()));
    true
}
