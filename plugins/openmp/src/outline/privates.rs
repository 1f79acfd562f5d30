//! Private copies, and the start and end of all the data clauses of a construct.

use skewer_framework::{Op, Type, TypeKind, Value};
use skewer_omp::omp::{self, Privacy};
use skewer_upstream::memref::{self, AllocOp};

use super::Lowering;
use super::reductions::Reduction;
use crate::Result;
use crate::clauses::DataClauses;

/// A larger private memref goes on the heap: a worker's stack may be small.
const MOST_ELEMENTS_ON_STACK: i64 = 1 << 10;

#[derive(Clone, Copy)]
pub struct Private<'ir> {
    pub original: Value<'ir>,
    pub stand_in: Value<'ir>,
    /// What an `!llvm.ptr` points to.
    pub pointee: Type<'ir>,
    pub is_first: bool,
    /// `None` for a copy that a `gomp.default` asks for, which is made byte by byte.
    pub recipe: Option<omp::Private<'ir>>,
}

/// A copy that has been made.
#[derive(Clone, Copy)]
pub struct Made<'ir> {
    pub value: Value<'ir>,
    /// The memref to free.
    pub heap: Option<Value<'ir>>,
}

/// What the data clauses of a construct leave to be done at its end.
pub struct Copies<'ir> {
    privates: Vec<(Private<'ir>, Made<'ir>)>,
    reductions: Vec<(Reduction<'ir>, Value<'ir>)>,
    /// Whether each reduction's original is a copy that the wrapper around made.
    pub combine_into_copies: bool,
}

impl<'ir> Lowering<'_, '_, 'ir> {
    pub(super) fn privates_of(&self, op: Op<'ir>) -> Result<Vec<Private<'ir>>> {
        let mut privates = Vec::new();
        if let Some(implied) = self.defaults.get(&op) {
            for (original, &(stand_in, pointee)) in implied.originals.operands().zip(&implied.copies) {
                privates.push(Private { original, stand_in, pointee, is_first: implied.is_first, recipe: None });
            }
        }
        for item in DataClauses::of(op).privates {
            let recipe = self.e.symbol(item.recipe).and_then(Op::cast::<omp::Private>);
            let recipe = recipe
                .ok_or_else(|| op.error(format!("needs '@{}' to be an omp.private of the module", item.recipe)))?;
            let is_first = recipe.data_sharing_type == Privacy::Firstprivate;
            privates.push(Private {
                original: item.original,
                stand_in: item.stand_in,
                pointee: recipe.ty,
                is_first,
                recipe: Some(recipe),
            });
        }
        Ok(privates)
    }

    /// Makes this thread's copies for the construct `number`, and has its region use them.
    pub(super) fn make_copies(&self, number: usize) -> Result<Copies<'ir>> {
        self.make_copies_by(number, |reduction| self.start_reduction(reduction))
    }

    /// `start` gives the variable for each partial result.
    pub(super) fn make_copies_by(
        &self,
        number: usize,
        start: impl Fn(&Reduction<'ir>) -> Result<Value<'ir>>,
    ) -> Result<Copies<'ir>> {
        let op = self.op(number);
        let mut copies = Copies { privates: Vec::new(), reductions: Vec::new(), combine_into_copies: false };
        for private in self.privates_of(op)? {
            let made = self.make_private(&private, None)?;
            self.e.replace_uses(private.stand_in, made.value);
            copies.privates.push((private, made));
        }
        let mut own = self.partial_results.borrow_mut();
        let reductions = self.reductions_of(op, &DataClauses::of(op).reductions)?;
        copies.combine_into_copies = self.tree.constructs[number].is_part
            && reductions
                .iter()
                .all(|reduction| own.get(&reduction.original).copied() == self.tree.constructs[number].outer);
        for reduction in reductions {
            let partial = start(&reduction)?;
            self.e.replace_uses(reduction.stand_in, partial);
            own.insert(partial, number);
            copies.reductions.push((reduction, partial));
        }
        Ok(copies)
    }

    /// With `concurrently`, other threads may be combining into the same originals.
    pub(super) fn finish_copies(&self, copies: Copies<'ir>, concurrently: bool) -> Result {
        self.finish_copies_by(copies, |reduction, partial| self.finish_reduction(reduction, partial, concurrently))
    }

    /// `finish` takes each partial result.
    pub(super) fn finish_copies_by(
        &self,
        copies: Copies<'ir>,
        finish: impl Fn(&Reduction<'ir>, Value<'ir>) -> Result,
    ) -> Result {
        for (reduction, partial) in &copies.reductions {
            finish(reduction, *partial)?;
        }
        copies.privates.iter().for_each(|(private, made)| self.dispose(private, *made));
        Ok(())
    }

    /// Makes a copy in the current frame, or with a `home`, one that outlasts it.
    pub(super) fn make_private(&self, private: &Private<'ir>, home: Option<Value<'ir>>) -> Result<Made<'ir>> {
        let (e, original) = (self.e, private.original);
        let mut made = match original.ty() {
            ty if ty == e.ptr => Made { value: home.map_or_else(|| e.slot(private.pointee), Ok)?, heap: None },
            ty if matches!(ty.kind(), TypeKind::MemRef | TypeKind::UnrankedMemRef) => {
                self.buffer_like(original, home.is_none())?
            }
            ty => Made { value: e.zero(ty)?, heap: None },
        };
        match private.recipe {
            Some(recipe) => {
                for region in [recipe.init, recipe.copy].into_iter().filter(|region| region.entry().is_some()) {
                    made.value = e.expand_value(region, &[original, made.value])?;
                }
            }
            None if !private.is_first => {}
            None if original.ty() == e.ptr => e.copy(original, made.value, private.pointee),
            None => drop(e.build(|b| memref::copy_all(b, original, made.value))),
        }
        Ok(made)
    }

    pub(super) fn dispose(&self, private: &Private<'ir>, made: Made<'ir>) {
        if let Some(recipe) = private.recipe.filter(|recipe| recipe.dealloc.entry().is_some()) {
            self.e.expand(recipe.dealloc, &[made.value]);
        }
        if let Some(buffer) = made.heap {
            self.e.build(|b| memref::dealloc(b, buffer));
        }
    }

    /// A new variable of the type of `original`, which holds one value of `ty`.
    pub(super) fn single_value_like(&self, original: Value<'ir>, ty: Type<'ir>) -> Result<Value<'ir>> {
        match original.ty().as_memref() {
            None => self.e.slot(ty),
            Some(memref) if memref.element == ty && memref.sizes.iter().all(|&size| size == Some(1)) => {
                Ok(self.buffer_like(original, true)?.value)
            }
            Some(_) => Err(self.e.location().error(format!("'{}' must hold exactly one '{ty}' here", original.ty()))),
        }
    }

    /// A new memref with the type and the sizes of `original`.
    fn buffer_like(&self, original: Value<'ir>, may_use_stack: bool) -> Result<Made<'ir>> {
        let (e, ty) = (self.e, original.ty());
        let refuse = || e.location().error(format!("a private copy cannot have the layout of '{ty}'"));
        let wanted = ty.as_memref().ok_or_else(refuse)?;
        let dense = wanted.element.memref(&wanted.sizes);
        let layout = dense.as_memref().ok_or_else(refuse)?;
        let is_static = wanted.sizes.iter().all(Option::is_some);
        let allocated = if is_static && layout == wanted { ty } else { dense };
        let mut parts = wanted.strides.iter().zip(&layout.strides).chain([(&wanted.offset, &layout.offset)]);
        if parts.any(|(wanted, dense)| wanted.is_some() && wanted != dense) {
            return Err(refuse());
        }
        let count = wanted.sizes.iter().try_fold(1i64, |count, size| count.checked_mul((*size)?));
        let on_stack = may_use_stack && count.is_some_and(|count| count <= MOST_ELEMENTS_ON_STACK);
        let buffer = if on_stack {
            e.in_frame(|| e.build(|b| memref::allocate(b, AllocOp::Alloca, &[], &[], None, allocated)))
        } else {
            let unknown = wanted.sizes.iter().enumerate().filter(|(_, size)| size.is_none());
            let dimensions: Vec<Value<'ir>> = unknown.map(|(dimension, _)| e.index(dimension as i64)).collect();
            e.build(|b| {
                let sizes: Vec<Value<'ir>> =
                    dimensions.iter().map(|&dimension| memref::dim(b, original, dimension)).collect();
                let buffer = memref::allocate(b, AllocOp::Alloc, &sizes, &[], None, allocated);
                // The construct frees it, so a trap must.
                b.set_attr(
                    buffer.defining_op().expect("it is a result"),
                    "skewer.temporary",
                    Some(e.context.unit_attr()),
                );
                buffer
            })
        };
        let value = if allocated == ty { buffer } else { e.build(|b| memref::cast(b, buffer, ty)) };
        Ok(Made { value, heap: (!on_stack).then_some(value) })
    }
}
