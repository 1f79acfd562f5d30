//! The ops that give a `!tosa.shape`. Each becomes a list of sizes, and is erased once its users are.

use skewer_framework::{Op, Value, match_op};
use skewer_upstream::arith::{IntOp, IntPredicate};
use skewer_upstream::math;
use skewer_upstream::tosa::{self, ShapeOp};

use super::Lowering;
use crate::Result;
use crate::size::{Size, Sizes};

impl<'ir> Lowering<'_, 'ir> {
    pub fn shape(&self, value: Value<'ir>) -> Result<Sizes<'ir>> {
        let known = self.shapes.borrow().get(&value).cloned();
        known.map_or_else(|| self.refuse("takes a shape that no tosa op has made"), Ok)
    }

    pub fn shape_of_length(&self, value: Value<'ir>, length: usize) -> Result<Sizes<'ir>> {
        match self.shape(value)? {
            shape if shape.len() == length => Ok(shape),
            shape => self.refuse(format!("takes a shape of {length} numbers, not {}", shape.len())),
        }
    }

    pub fn shape_op(&self, op: Op<'ir>) -> Result {
        let shape = match_op!(op {
            tosa::ConstShape as it => self.constant_shape(it)?,
            tosa::Dim as it => {
                let input = self.tensor(it.input)?;
                Sizes::from_elem(input.sizes[self.axis(&input, it.axis.0.into())?], 1)
            },
            tosa::SliceShape as it => self.slice_shape(it)?,
            tosa::ShapeFunction as it => self.shape_function(it)?,
            else => return self.refuse("has no lowering"),
        });
        self.shapes.borrow_mut().insert(op.result(0), shape);
        self.tentative(op.result(0));
        Ok(())
    }

    fn constant_shape(&self, constant: tosa::ConstShape<'ir>) -> Result<Sizes<'ir>> {
        let Some(numbers) = constant.values.as_ints() else { return self.refuse("has values that cannot be read") };
        // The verifier lets one number stand for none, which only the type tells.
        let is_empty = numbers.len() == 1 && constant.out.ty().to_string() == "!tosa.shape<0>";
        Ok(numbers.into_iter().skip(is_empty.into()).map(Size::Known).collect())
    }

    fn slice_shape(&self, slice: tosa::SliceShape<'ir>) -> Result<Sizes<'ir>> {
        let shape = self.shape(slice.input)?;
        let [start, size] = [self.only_element(slice.start)?, self.only_element(slice.size)?]
            .map(|number| usize::try_from(number.constant()?.as_int()?).ok());
        let part = start.zip(size).and_then(|(start, size)| shape.get(start..start + size));
        part.map_or_else(|| self.refuse("needs a constant start and size, within the shape"), |part| Ok(part.into()))
    }

    fn shape_function(&self, function: tosa::ShapeFunction<'ir>) -> Result<Sizes<'ir>> {
        let inputs = function.inputs.iter().map(|&input| self.shape(input)).collect::<Result<Vec<Sizes<'ir>>>>()?;
        let each = |compute: &dyn Fn(Size<'ir>) -> Size<'ir>| Ok(inputs[0].iter().copied().map(compute).collect());
        let kind = match function.kind {
            ShapeOp::ConcatShape => return Ok(inputs.into_iter().flatten().collect()),
            ShapeOp::Exp2Shape => return each(&|size| self.size_op(IntOp::ShLI, Size::ONE, size)),
            ShapeOp::Log2FloorShape => {
                return each(&|size| self.minus(self.bit_length(self.positive(size)), Size::ONE));
            }
            ShapeOp::Log2CeilShape => return each(&|size| self.bit_length(self.minus(self.positive(size), Size::ONE))),
            ShapeOp::AddShape => IntOp::AddI,
            ShapeOp::SubShape => IntOp::SubI,
            ShapeOp::MulShape => IntOp::MulI,
            ShapeOp::DivCeilShape => IntOp::CeilDivSI,
            ShapeOp::DivFloorShape => IntOp::FloorDivSI,
            ShapeOp::ModShape => IntOp::RemSI,
            ShapeOp::MaxShape => IntOp::MaxSI,
            ShapeOp::MinShape => IntOp::MinSI,
        };
        Ok(inputs[0].iter().zip(&inputs[1]).map(|(&lhs, &rhs)| self.size_op(kind, lhs, rhs)).collect())
    }

    fn positive(&self, size: Size<'ir>) -> Size<'ir> {
        self.require(IntPredicate::Sgt, size, Size::ZERO, "takes the logarithm of a number that is not positive");
        size
    }

    /// How many bits `size` has, up to its highest one.
    pub fn bit_length(&self, size: Size<'ir>) -> Size<'ir> {
        let Size::At(value) = size else {
            return Size::Known(size.known().map_or(0, |number| 64 - number.leading_zeros()).into());
        };
        let word = self.convert(value, false, self.context.int(64));
        let zeros = self.build(|b| math::int_unary(b, math::IntUnaryOp::Ctlz, word));
        self.minus(Size::Known(64), Size::At(self.convert(zeros, false, self.context.index())))
    }
}
