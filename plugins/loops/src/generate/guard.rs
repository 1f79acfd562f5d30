//! The one test, at run time, of all that the model assumes.

use rustc_hash::FxHashMap;
use skewer_framework::{Type, TypeKind, Value};
use skewer_upstream::arith::IntOp;
use skewer_upstream::memref;

use super::emitter::Emitter;
use crate::affine_map::PARAMETER_LIMIT;
use crate::linear::{Linear, Test, Var};
use crate::memory;

/// The most elements in a temporary whose size is known only at run time.
const LARGEST_TEMPORARY: i64 = 1 << 26;

/// Where an array's elements are.
struct Layout {
    /// The address of the element at all zeros.
    start: Linear,
    sizes: Vec<Linear>,
    strides: Vec<Linear>,
}

/// The distance between elements of type `ty`, as LLVM lays them out.
pub fn bytes_of(ty: Type<'_>) -> Option<i64> {
    let scalar = i64::from(ty.element().bits()?.next_power_of_two().div_ceil(8));
    match ty.kind() {
        TypeKind::Complex => Some(2 * scalar),
        TypeKind::Vector if ty.element().bits()? >= 8 => Some(i64::from(ty.lanes()?.next_power_of_two()) * scalar),
        _ => ty.bits().map(|_| scalar),
    }
}

impl<'ir> Emitter<'_, 'ir> {
    /// Whether the parameters are small, the temporaries fit, and no written element is reachable in two ways.
    pub fn assumptions(&mut self, temporaries: &[(Value<'ir>, Vec<Linear>)]) -> Test {
        let parameters = (0..self.model.parameters.len() as u32).map(|index| Linear::from(Var::Parameter(index)));
        let mut tests =
            vec![Test::all(parameters.flat_map(|value| [&value + PARAMETER_LIMIT, -value + PARAMETER_LIMIT]))];
        for (_, extents) in
            temporaries.iter().filter(|(_, extents)| extents.iter().any(|extent| extent.as_constant().is_none()))
        {
            let clamped = |count: &Linear| {
                Linear::least([Linear::greatest([count.clone(), 1.into()]), (LARGEST_TEMPORARY + 1).into()])
            };
            let volume = extents
                .iter()
                .fold(Linear::from(1), |volume, extent| self.compute(IntOp::MulI, &clamped(&volume), &clamped(extent)));
            tests.push(Test::NonNegative(-volume + LARGEST_TEMPORARY));
        }
        let model = self.model;
        let shared: Vec<usize> = (0..model.arrays.len())
            .filter(|&array| temporaries.iter().all(|(own, _)| *own != model.arrays[array]))
            .collect();
        let mut spans: FxHashMap<usize, Option<(Linear, Linear)>> = FxHashMap::default();
        for (at, &first) in shared.iter().enumerate() {
            if model.is_written(first) {
                tests.push(self.is_injective(model.arrays[first]));
            }
            for &second in &shared[..at] {
                if (model.is_written(first) || model.is_written(second))
                    && !memory::are_apart(model.arrays[first], model.arrays[second])
                {
                    let [one, other] = [first, second]
                        .map(|array| spans.entry(array).or_insert_with(|| self.span(model.arrays[array])).clone());
                    let gaps =
                        one.zip(other).map(|(one, other)| [other.0 - &one.1, one.0 - &other.1].map(Test::NonNegative));
                    tests.push(Test::Any(gaps.into_iter().flatten().collect()));
                }
            }
        }
        Test::All(tests)
    }

    fn layout(&mut self, array: Value<'ir>) -> Layout {
        let ty = array.ty().as_memref().expect("the model's arrays are strided");
        let parts: Vec<Option<i64>> =
            [ty.offset].into_iter().chain(ty.sizes.iter().copied()).chain(ty.strides.iter().copied()).collect();
        let index = self.b.context().index();
        let metadata = parts.contains(&None).then(|| {
            memref::extract_strided_metadata(
                self.b,
                array,
                ty.element.memref(&[]),
                index,
                &vec![index; parts.len() - 1],
            )
            .op
        });
        let part = |(at, known): (usize, &Option<i64>)| {
            known.map_or_else(|| self.name(metadata.expect("a part is unknown").result(at + 1)), Linear::from)
        };
        let mut parts: Vec<Linear> = parts.iter().enumerate().map(part).collect();
        let (strides, sizes) = (parts.split_off(1 + ty.sizes.len()), parts.split_off(1));
        Layout { start: parts.remove(0), sizes, strides }
    }

    /// The addresses of the first byte and of the one past the last; `None` if the elements' size is unknown.
    fn span(&mut self, array: Value<'ir>) -> Option<(Linear, Linear)> {
        let bytes = bytes_of(array.ty().element())?;
        let Layout { start, sizes, strides } = self.layout(array);
        let (mut low, mut high) = (start.clone(), start + 1);
        for (size, stride) in sizes.iter().zip(&strides) {
            let reach = self.compute(IntOp::MulI, &(size - 1), stride);
            low = low + &Linear::least([reach.clone(), 0.into()]);
            high = high + &Linear::greatest([reach, 0.into()]);
        }
        let base = memref::extract_aligned_pointer_as_index(self.b, array);
        let base = self.name(base);
        let [low, high] = [low, high].map(|offset| self.index(&(offset * bytes + &base)));
        Some((self.name(low), self.name(high)))
    }

    /// Whether different subscripts reach different elements: each stride steps over all that the smaller ones cover.
    fn is_injective(&mut self, array: Value<'ir>) -> Test {
        let sizes = array.ty().shape().unwrap_or_default();
        if array.ty() == array.ty().element().memref(&sizes) {
            return Test::All(Vec::new());
        }
        let Layout { sizes, strides, .. } = self.layout(array);
        let mut dimensions: Vec<(Linear, Linear)> =
            sizes.into_iter().zip(strides).map(|(size, stride)| (size, Linear::greatest([-&stride, stride]))).collect();
        dimensions.reverse();
        let mut orders = vec![dimensions.clone(), dimensions.iter().rev().cloned().collect()];
        if dimensions.iter().all(|(_, stride)| stride.as_constant().is_some()) {
            dimensions.sort_by_key(|(_, stride)| stride.constant);
            orders = vec![dimensions];
        }
        let nests = |order: Vec<(Linear, Linear)>| {
            let mut covered = Linear::from(1);
            let steps_over = |(size, stride): (Linear, Linear)| {
                let test = Test::Any(vec![Test::NonNegative(&stride - &covered), Test::NonNegative(-&size + 1)]);
                covered = &covered + &self.compute(IntOp::MulI, &(size - 1), &stride);
                test
            };
            Test::All(order.into_iter().map(steps_over).collect())
        };
        Test::Any(orders.into_iter().map(nests).collect())
    }
}
