//! Sums a constant factor while compiling. No call then reads the original, so only its packed copy stays in memory.

use std::fmt::Write;

use skewer_framework::{Attr, Context};

use super::pack::Side;
use crate::size;

/// The sums of a side's narrow term over the `summed` loops, with a dimension for each of the `kept` ones.
///
/// `None` unless the term is a constant that has one dimension for each of those loops.
pub fn totals<'ir>(side: &Side<'ir>, kept: &[usize], summed: &[usize], context: Context<'ir>) -> Option<Attr<'ir>> {
    let (factor, source) = (&side.factor, side.factor.narrow.source);
    let dimensions: Vec<usize> = kept.iter().map(|&place| factor.dimension_of(place)).collect::<Option<_>>()?;
    let shape: Vec<usize> = size::shape(source.ty()).into_iter().map(|it| Some(it? as usize)).collect::<Option<_>>()?;
    if shape.len() != kept.len() + summed.len() || summed.iter().any(|&place| factor.dimension_of(place).is_none()) {
        return None;
    }
    let (element_bytes, count) = (factor.narrow.bits() as usize / 8, shape.iter().product::<usize>());
    let raw = source.constant()?.raw_elements().filter(|raw| count > 0 && raw.len() == count * element_bytes)?;

    // How far each dimension of the source moves through the totals.
    let (mut strides, mut length) = (vec![0; shape.len()], 1);
    for &dimension in dimensions.iter().rev() {
        strides[dimension] = length;
        length *= shape[dimension];
    }
    let ((&row_length, outer), &step) = (shape.split_last()?, strides.last()?);
    let mut totals = vec![0i32; length];
    for (mut number, row) in raw.chunks_exact(row_length * element_bytes).enumerate() {
        let mut place = 0;
        for (extent, stride) in outer.iter().zip(&strides).rev() {
            place += number % extent * stride;
            number /= extent;
        }
        for element in row.chunks_exact(element_bytes) {
            totals[place] = totals[place].wrapping_add(side.value_of(element));
            place += step;
        }
    }

    let ty = context.int(32).tensor(&Vec::from_iter(dimensions.iter().map(|&it| Some(shape[it] as i64))));
    let mut digits = String::new();
    for total in totals {
        write!(digits, "{:08X}", total.swap_bytes()).ok()?;
    }
    context.parse_attr(&format!("dense<\"0x{digits}\"> : {ty}"))
}
