//! Lowers `tosa` and `quant` to `linalg.generic`, `tensor`, `scf` and `ml_program`, by the TOSA specification.
//!
//! It is one walk, in the order in which ops run, and folds nothing. Each result's sizes are worked out from its
//! operands' and remembered, so a type may say less than is known, and no size is asked for through a chain of ops.
//! Sizes that must agree are compared now if they are known, and else when the program runs.

mod block_scaled;
mod broadcast;
mod control;
mod convolution;
mod elementwise;
mod fixed_point;
mod fourier;
mod layout;
mod nests;
mod pool;
mod quant;
mod reduce;
mod reshape;
mod resize;
mod scalar;
mod shapes;
mod sizes;
mod unranked;

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Block, Builder, Context, Ir, Op, Position, Region, Type, TypeKind, Value, match_op};
use skewer_upstream::{quant as quant_ops, tosa};

use crate::Result;
use crate::size::Sizes;
use sizes::Tensor;

/// `has_quantized` says that a quantised type is used, perhaps by no op of these dialects.
pub fn lower(ir: &mut Ir<'_>, has_quantized: bool) -> Result {
    let has_stored_types = ir.edit(|module, builder| {
        let lowering = Lowering::new(module, builder);
        lowering.declare_variables(module)?;
        module.regions().try_for_each(|region| lowering.region(region))?;
        lowering.erase_unused()?;
        Ok(lowering.has_stored_types.get())
    })?;
    ir.verify()?;
    if has_quantized || has_stored_types {
        ir.replace_types(&[scalar::storage])?;
    }
    Ok(())
}

/// Methods take `&self`, so that calls nest as the expressions that they build do.
struct Lowering<'builder, 'ir> {
    context: Context<'ir>,
    builder: RefCell<&'builder mut Builder<'ir>>,
    /// The op being lowered, and whether a size of its has been found wrong.
    op: Cell<Op<'ir>>,
    outcome: Cell<Result>,
    tensors: RefCell<FxHashMap<Value<'ir>, Tensor<'ir>>>,
    shapes: RefCell<FxHashMap<Value<'ir>, Sizes<'ir>>>,
    variables: RefCell<FxHashMap<&'ir str, Type<'ir>>>,
    arithmetic: RefCell<sizes::Arithmetic<'ir>>,
    broadcasts: RefCell<broadcast::Broadcasts<'ir>>,
    /// Ops that go at the end if nothing uses them, in the order of their making.
    tentative: RefCell<Vec<Op<'ir>>>,
    /// Whether any type must give way to its [`scalar::storage`].
    has_stored_types: Cell<bool>,
}

impl<'builder, 'ir> Lowering<'builder, 'ir> {
    fn new(module: Op<'ir>, builder: &'builder mut Builder<'ir>) -> Self {
        Self {
            context: builder.context(),
            builder: RefCell::new(builder),
            op: Cell::new(module),
            outcome: Cell::new(Ok(())),
            tensors: RefCell::default(),
            shapes: RefCell::default(),
            variables: RefCell::default(),
            arithmetic: RefCell::default(),
            broadcasts: RefCell::default(),
            tentative: RefCell::default(),
            has_stored_types: Cell::new(false),
        }
    }

    /// Lends the builder. `build` must not call the lowering.
    fn build<R>(&self, build: impl FnOnce(&mut Builder<'ir>) -> R) -> R {
        build(&mut self.builder.borrow_mut())
    }

    /// Runs `emit` at `position`, and then comes back.
    fn at<R>(&self, position: Position<'ir>, emit: impl FnOnce() -> R) -> R {
        let saved = self.build(|b| b.position());
        self.build(|b| b.set_position(position));
        let emitted = emit();
        self.build(|b| b.set_position(saved));
        emitted
    }

    /// Gives `region` a block, and runs `emit` in it with its arguments.
    fn fill<R>(&self, region: Region<'ir>, arguments: &[Type<'ir>], emit: impl FnOnce(&[Value<'ir>]) -> R) -> R {
        let block = self.build(|b| b.append_block(region, arguments));
        self.at(Position::End(block), || emit(&block.arguments().collect::<Vec<_>>()))
    }

    fn block(&self) -> Block<'ir> {
        self.build(|b| b.position().block())
    }

    fn tentative(&self, value: Value<'ir>) -> Value<'ir> {
        self.tentative.borrow_mut().extend(value.defining_op());
        value
    }

    fn refuse<T>(&self, message: impl AsRef<str>) -> Result<T> {
        Err(self.op.get().error(message))
    }

    fn start(&self, op: Op<'ir>) {
        self.op.set(op);
        self.builder.borrow_mut().before(op);
    }

    fn erase_unused(&self) -> Result {
        for op in self.tentative.take().into_iter().rev() {
            if !op.results().any(Value::is_used) {
                self.build(|b| b.erase(op));
            } else if op.dialect() == "tosa" {
                return Err(op.error("gives a shape, which only tosa's own ops can take"));
            }
        }
        Ok(())
    }

    fn region(&self, region: Region<'ir>) -> Result {
        let reachable = region.reverse_postorder();
        let seen: FxHashSet<Block<'ir>> = reachable.iter().copied().collect();
        for block in reachable.into_iter().chain(region.blocks().filter(|block| !seen.contains(block))) {
            for op in block.ops().collect::<Vec<Op<'ir>>>() {
                if matches!(op.dialect(), "tosa" | "quant") && !op.is::<tosa::Yield>() {
                    self.start(op);
                    op.operands().chain(op.results()).try_for_each(|value| self.check_element(value.ty()))?;
                    self.lower(op).and(self.outcome.get())?;
                } else {
                    op.regions().try_for_each(|region| self.region(region))?;
                }
            }
        }
        Ok(())
    }

    fn check_element(&self, ty: Type<'ir>) -> Result {
        let is_shape = ty.kind() == TypeKind::Other && self.op.get().dialect() == "tosa";
        let element = ty.element();
        match element.bits() {
            Some(1..) => Ok(()),
            _ if is_shape => Ok(()),
            _ if scalar::storage(element).is_some() => {
                self.has_stored_types.set(true);
                Ok(())
            }
            _ => self.refuse(format!("has elements of type '{element}', which cannot be lowered")),
        }
    }

    fn lower(&self, op: Op<'ir>) -> Result {
        let tensor = match_op!(op {
            tosa::Const as it => self.constant(it)?,
            tosa::Unary as it => match it.kind {
                tosa::UnaryOp::Identity | tosa::UnaryOp::Cast if it.input.ty() == it.out.ty() => {
                    return self.replace_by(op, it.input);
                }
                _ => self.unary(it)?,
            },
            tosa::Binary as it => self.binary(it)?,
            tosa::Extremum as it => self.extremum(it)?,
            tosa::Clamp as it => self.clamp(it)?,
            tosa::Select as it => self.choose(it)?,
            tosa::Mul as it => self.product(it)?,
            tosa::Negate as it => self.negate(it)?,
            tosa::ArithmeticRightShift as it => self.right_shift(it)?,
            tosa::Table as it => self.table(it)?,
            tosa::Rescale as it => self.rescale(it)?,
            tosa::Reshape as it => self.reshape_op(it)?,
            tosa::Transpose as it => self.transpose(it)?,
            tosa::Concat as it => self.concat(it)?,
            tosa::Pad as it => self.pad_op(it)?,
            tosa::Reverse as it => self.reverse(it)?,
            tosa::Slice as it => self.slice_op(it)?,
            tosa::Tile as it => self.tile(it)?,
            tosa::Gather as it => self.gather(it)?,
            tosa::Scatter as it => self.scatter(it)?,
            tosa::Reduce as it => self.reduce(it)?,
            tosa::Argmax as it => self.argmax(it)?,
            tosa::Matmul as it => self.matmul(it)?,
            tosa::Convolution as it => self.convolution(it)?,
            tosa::TransposeConv2d as it => self.transposed_convolution(it)?,
            tosa::MaxPool2d as it => self.max_pool(it)?,
            tosa::AvgPool2d as it => self.average_pool(it)?,
            tosa::Resize as it => self.resize(it)?,
            tosa::CastFromBlockScaled as it => self.unscale_blocks(it)?,
            tosa::MatmulTBlockScaled as it => self.multiply_blocks(it)?,
            tosa::VariableRead as it => self.read_variable(it)?,
            tosa::CastToBlockScaled as it => return self.replace(op, &self.scale_blocks(it)?),
            tosa::Fft2d as it => return self.replace(op, &self.complex_transform(it)?),
            tosa::Rfft2d as it => return self.replace(op, &self.real_transform(it)?),
            tosa::CondIf as it => return self.conditional(it),
            tosa::WhileLoop as it => return self.repeat(it),
            tosa::VariableWrite as it => return self.write_variable(it),
            tosa::ApplyScale as it => return self.apply_scale_op(it),
            quant_ops::Cast as it => return self.quant_cast(it),
            else => return self.shape_op(op),
        });
        self.replace(op, &[tensor])
    }

    fn replace_by(&self, op: Op<'ir>, value: Value<'ir>) -> Result {
        self.build(|b| b.replace(op, &[value]));
        Ok(())
    }

    /// Puts `tensors` in the place of the results of `op`, converted to the types that it declares.
    fn replace(&self, op: Op<'ir>, tensors: &[Tensor<'ir>]) -> Result {
        for (result, tensor) in op.results().zip(tensors) {
            let tensor = self.refined(tensor, result.ty())?;
            let value = self.cast(tensor.value, result.ty());
            self.build(|b| b.replace_uses(result, value));
            // An operand that is passed on keeps its sizes, which are defined wherever it is.
            self.tensors.borrow_mut().entry(value).or_insert(tensor);
        }
        self.outcome.get()?;
        self.build(|b| b.erase(op));
        Ok(())
    }
}
