//! The one test, at run time, of all that the model assumes.
//!
//! The model treats different arrays as disjoint, and computes with integers that never overflow. Neither can be proved
//! for arguments, so the nest is versioned:
//!
//! ```text
//! nest(a, b, n)    =>    if |n| is small and a's bytes lie apart from b's:  the optimised loops
//!                        else:  the original loops
//! ```
//!
//! The test may fail where the optimised loops would have been right, but never passes where they would not.

use skewer_framework::{Type, TypeKind, Value};
use skewer_upstream::memref;

use super::{Emitter, Temporary};
use crate::affine_map::PARAMETER_LIMIT;
use crate::linear::{Linear, Test, Var};
use crate::memory;
use crate::model::ArrayId;

/// The most bytes in a nest's temporaries together.
const LARGEST_TEMPORARIES: i64 = 1 << 30;
/// What an element is taken to need in a temporary, if its size is unknown.
const ASSUMED_BYTES: i64 = 64;
/// How many elements a dimension may reach over. No memory is that large, and sums of such cannot overflow.
const FURTHEST_REACH: i64 = 1 << 46;
/// Bounds a size and a stride that are both unknown, so that their product cannot overflow.
const LARGEST_FACTOR: i64 = 1 << 31;
/// Bounds the number of dimensions times the bytes of an element, by which [`FURTHEST_REACH`] is multiplied.
const LARGEST_SCALE: i64 = 1 << 14;

/// Where an array's elements are.
struct Layout {
    /// The place of the element at all zeros.
    start: Linear,
    dimensions: Vec<Dimension>,
    /// Whether the numbers are small enough to compute with. A view of memory of unknown length may claim any size.
    is_modest: Test,
}

struct Dimension {
    size: Linear,
    stride: Linear,
    /// From the first element to the last.
    reach: Linear,
}

/// The distance between elements of type `ty`; `None` for the odd types that are not simply padded to a power of two.
fn bytes_of(ty: Type<'_>) -> Option<i64> {
    let bits = ty.element().bits().filter(|&bits| bits <= 128)?;
    let scalar = i64::from(bits.next_power_of_two().div_ceil(8));
    match ty.kind() {
        TypeKind::Complex => Some(2 * scalar),
        TypeKind::Vector if i64::from(bits) == 8 * scalar => Some(i64::from(ty.lanes()?.next_power_of_two()) * scalar),
        _ => ty.bits().map(|_| scalar),
    }
}

/// The constraints that keep `value` within `limit` of zero.
fn within(value: &Linear, limit: i64) -> [Linear; 2] {
    [value + limit, -value + limit]
}

/// Whether `array` has the default layout, in which no two subscripts meet.
fn is_dense(array: Value<'_>) -> bool {
    array.ty() == array.ty().element().memref(&array.ty().shape().unwrap_or_default())
}

impl<'ir> Emitter<'_, 'ir> {
    /// Whether the parameters are small, the temporaries fit, and no written element is reachable in two ways.
    pub fn assumptions(&mut self, temporaries: &[Temporary<'ir>]) -> Test {
        let parameters = (0..self.model.parameters.len() as u32).map(|index| Linear::from(Var::Parameter(index)));
        let are_small = Test::all(parameters.flat_map(|value| within(&value, PARAMETER_LIMIT)));
        let is_shared =
            |array: &ArrayId| self.model.arrays[*array].value.producer::<skewer_poly::Temporary>().is_none();
        let shared: Vec<ArrayId> = self.model.arrays.indices().filter(is_shared).collect();
        Test::All(vec![are_small, self.fit_in_memory(temporaries), self.do_not_overlap(&shared)])
    }

    fn fit_in_memory(&mut self, temporaries: &[Temporary<'ir>]) -> Test {
        let mut room = Linear::from(LARGEST_TEMPORARIES);
        for Temporary { array, extents } in temporaries {
            let bytes = bytes_of(array.ty().element()).unwrap_or(ASSUMED_BYTES);
            let extents = extents.iter().map(|extent| Linear::greatest([extent.clone(), 1.into()]));
            let (factors, mut out) = (extents.chain([bytes.into()]).collect(), Vec::new());
            let needed = self.symbols.clamped_product(factors, LARGEST_TEMPORARIES + 1, &mut out);
            self.block(&out);
            room = room - &Linear::least([needed, (LARGEST_TEMPORARIES + 1).into()]);
        }
        Test::NonNegative(room)
    }

    /// Whether each written one of `arrays` overlaps neither itself nor another.
    fn do_not_overlap(&mut self, arrays: &[ArrayId]) -> Test {
        let model = self.model;
        let may_meet = |one: ArrayId, other: ArrayId| {
            one != other
                && (model.arrays[one].is_written || model.arrays[other].is_written)
                && !memory::are_apart(model.arrays[one].value, model.arrays[other].value)
        };
        let mut tests = Vec::new();
        let mut spans: Vec<(ArrayId, [Linear; 2])> = Vec::new();
        for &array in arrays {
            let value = model.arrays[array].value;
            let may_fold = model.arrays[array].is_written && !is_dense(value);
            let has_neighbour = arrays.iter().any(|&other| may_meet(array, other));
            if !may_fold && !has_neighbour {
                continue;
            }
            let Some(layout) = self.layout(value) else { return Test::Any(Vec::new()) };
            tests.extend(may_fold.then(|| is_injective(&layout.dimensions)));
            if has_neighbour {
                let Some(own) = self.span(value, &layout) else { return Test::Any(Vec::new()) };
                for (_, other) in spans.iter().filter(|(other, _)| may_meet(array, *other)) {
                    tests.push(Test::Any([&other[0] - &own[1], &own[0] - &other[1]].map(Test::NonNegative).into()));
                }
                spans.push((array, own));
            }
            tests.push(layout.is_modest);
        }
        Test::All(tests)
    }

    /// `None` if the numbers in the array's type are too large.
    fn layout(&mut self, array: Value<'ir>) -> Option<Layout> {
        let ty = array.ty().as_memref().expect("the model's arrays are strided");
        let parts: Vec<Option<i64>> =
            [ty.offset].into_iter().chain(ty.sizes.iter().copied()).chain(ty.strides.iter().copied()).collect();
        if parts.iter().flatten().any(|part| !(-FURTHEST_REACH..=FURTHEST_REACH).contains(part)) {
            return None;
        }
        let (index, base) = (self.ix.b.context().index(), array.ty().base_memref()?);
        let metadata = parts
            .contains(&None)
            .then(|| memref::extract_strided_metadata(self.ix.b, array, base, index, &vec![index; parts.len() - 1]).op);
        let part = |(at, known): (usize, &Option<i64>)| {
            known.map_or_else(|| self.name(metadata.expect("a part is unknown").result(at + 1)), Linear::from)
        };
        let mut parts: Vec<Linear> = parts.iter().enumerate().map(part).collect();
        let (strides, sizes) = (parts.split_off(1 + ty.sizes.len()), parts.split_off(1));
        let (mut dimensions, mut limits) = (Vec::new(), Vec::new());
        for (size, stride) in sizes.into_iter().zip(strides) {
            let beside = |other: &Linear| {
                other.as_constant().map_or(LARGEST_FACTOR, |other| FURTHEST_REACH / other.abs().max(1))
            };
            let (of_size, of_stride) = ([size.clone(), -&size + beside(&stride)], within(&stride, beside(&size)));
            let own = match (size.as_constant(), stride.as_constant()) {
                (Some(_), _) => Test::all(of_stride),
                (None, Some(_)) => Test::all(of_size),
                (None, None) => Test::all(of_size.into_iter().chain(of_stride)),
            };
            if own.decided() == Some(false) {
                return None;
            }
            let mut out = Vec::new();
            let reach = self.symbols.product(&(&size - 1), &stride, &mut out);
            self.block(&out);
            limits.push(own);
            if size.as_constant().or(stride.as_constant()).is_none() {
                limits.push(Test::all(within(&reach, FURTHEST_REACH)));
            }
            dimensions.push(Dimension { size, stride, reach });
        }
        Some(Layout { start: parts.remove(0), dimensions, is_modest: Test::All(limits) })
    }

    /// The addresses of the first byte and of the one past the last; `None` if the elements' size is unknown or huge.
    fn span(&mut self, array: Value<'ir>, layout: &Layout) -> Option<[Linear; 2]> {
        let rank = layout.dimensions.len() as i64;
        let bytes = bytes_of(array.ty().element()).filter(|bytes| bytes.saturating_mul(rank + 1) <= LARGEST_SCALE)?;
        let (mut low, mut high) = (layout.start.clone(), &layout.start + 1);
        for Dimension { stride, reach, .. } in &layout.dimensions {
            // An empty array has no element to share, so its span does not matter.
            match stride.as_constant() {
                Some(0..) => high = high + reach,
                Some(_) => low = low + reach,
                None => {
                    low = low + &Linear::least([reach.clone(), 0.into()]);
                    high = high + &Linear::greatest([reach.clone(), 0.into()]);
                }
            }
        }
        let base = self.address(array);
        Some([low, high].map(|offset| {
            let address = self.ix.index(&(offset * bytes + &base));
            self.name(address)
        }))
    }
}

/// Whether different subscripts reach different elements: each stride steps over all that the smaller ones cover.
fn is_injective(dimensions: &[Dimension]) -> Test {
    let length = |value: &Linear| Linear::greatest([-value, value.clone()]);
    let mut inward: Vec<&Dimension> = dimensions.iter().collect();
    let orders = if dimensions.iter().all(|dimension| dimension.stride.as_constant().is_some()) {
        inward.reverse();
        inward.sort_by_key(|dimension| dimension.stride.constant.abs());
        vec![inward]
    } else {
        vec![inward.iter().rev().copied().collect(), inward]
    };
    let nests = |order: Vec<&Dimension>| {
        let mut covered = Linear::from(1);
        let steps_over = |Dimension { size, stride, reach }: &Dimension| {
            let test = Test::Any(vec![Test::NonNegative(length(stride) - &covered), Test::NonNegative(-size + 1)]);
            covered = &covered + &length(reach);
            test
        };
        Test::All(order.into_iter().map(steps_over).collect())
    };
    Test::Any(orders.into_iter().map(nests).collect())
}
