//! Values in memory. A variable is an `!llvm.ptr` or a memref.

use skewer_framework::{LlvmType, Op, Position, Type, TypeKind, Value};
use skewer_omp::omp;
use skewer_upstream::llvm::{self, CastOp};
use skewer_upstream::{builtin, memref};

use super::Emitter;
use crate::Result;

pub fn is_alloca(op: Op<'_>) -> bool {
    op.is::<llvm::Alloca>() || op.cast::<memref::Allocate>().is_some_and(|it| it.kind == memref::AllocOp::Alloca)
}

/// Whether each run of the op's region is a call of a function, now or once it is outlined.
fn has_frame(op: Op<'_>) -> bool {
    op.is_isolated() || op.is::<omp::Parallel>() || op.is::<omp::Task>() || op.is::<omp::Teams>()
}

/// Whether a value of `ty` can be sent to another thread.
pub fn is_storable(ty: Type<'_>) -> bool {
    storable(ty).is_some()
}

/// The LLVM type with the layout of `ty`.
fn storable<'ir>(ty: Type<'ir>) -> Option<Type<'ir>> {
    let context = ty.context();
    let (word, pointer) = (context.int(64), context.llvm_type(&LlvmType::Pointer)?);
    let record = |fields: &[Type<'ir>]| context.llvm_type(&LlvmType::Struct { fields: fields.into(), packed: false });
    let array = |element, count| context.llvm_type(&LlvmType::Array { count, element });
    match ty.kind() {
        TypeKind::Int(_) | TypeKind::Index => Some(context.int(ty.bits()?)),
        TypeKind::Function => Some(pointer),
        TypeKind::Complex => record(&[storable(ty.element())?; 2]),
        TypeKind::UnrankedMemRef => record(&[word, pointer]),
        TypeKind::MemRef => match ty.as_memref()?.sizes.len() {
            0 => record(&[pointer, pointer, word]),
            rank => {
                let list = array(word, rank as u64)?;
                record(&[pointer, pointer, word, list, list])
            }
        },
        TypeKind::Vector => {
            let mut sizes: Vec<i64> = ty.shape()?.into_iter().collect::<Option<_>>()?;
            let row = storable(ty.element())?.vector(&[sizes.pop().unwrap_or(1)]);
            sizes.into_iter().rev().try_fold(row, |inner, count| array(inner, count as u64))
        }
        TypeKind::OtherFloat(bits) if bits < 32 => Some(context.int(bits)),
        _ if ty.is_float() => Some(ty),
        _ => {
            matches!(ty.as_llvm()?, LlvmType::Pointer | LlvmType::Struct { .. } | LlvmType::Array { .. }).then_some(ty)
        }
    }
}

impl<'ir> Emitter<'_, 'ir> {
    /// The LLVM type that holds a value of `ty` in memory.
    pub fn storable(&self, ty: Type<'ir>) -> Result<Type<'ir>> {
        if [self.ptr, self.i64, self.i32].contains(&ty) {
            return Ok(ty);
        }
        let refuse = || self.location().error(format!("OpenMP cannot keep a value of type '{ty}' in memory"));
        storable(ty).ok_or_else(refuse)
    }

    /// The struct that holds one value of each type.
    pub fn record_type(&self, fields: &[Type<'ir>]) -> Result<Type<'ir>> {
        let fields = fields.iter().map(|&ty| self.storable(ty)).collect::<Result<_>>()?;
        self.llvm_type(&LlvmType::Struct { fields, packed: false })
    }

    pub fn array_type(&self, count: usize, element: Type<'ir>) -> Result<Type<'ir>> {
        self.llvm_type(&LlvmType::Array { count: count as u64, element })
    }

    pub(super) fn llvm_type(&self, parts: &LlvmType<'ir>) -> Result<Type<'ir>> {
        let refuse = || self.location().error("OpenMP needs a type that the llvm dialect does not have");
        self.context.llvm_type(parts).ok_or_else(refuse)
    }

    /// The bits of `value` as `ty`, which has the same layout.
    pub fn reinterpret(&self, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        match value.ty() {
            own if own == ty => value,
            own if own == self.index || ty == self.index => self.sign_extend(value, ty),
            _ => self.build(|b| builtin::unrealized_conversion_cast(b, value, ty)),
        }
    }

    /// The value of `ty` with no bit set.
    pub fn zero(&self, ty: Type<'ir>) -> Result<Value<'ir>> {
        let storable = self.storable(ty)?;
        Ok(self.reinterpret(self.build(|b| llvm::zero(b, storable)), ty))
    }

    pub fn null(&self) -> Value<'ir> {
        self.build(|b| llvm::zero(b, self.ptr))
    }

    pub fn address_bits(&self, address: Value<'ir>) -> Value<'ir> {
        self.build(|b| llvm::cast(b, CastOp::PtrToInt, address, self.i64))
    }

    pub fn address_from_bits(&self, bits: Value<'ir>) -> Value<'ir> {
        self.build(|b| llvm::cast(b, CastOp::IntToPtr, bits, self.ptr))
    }

    /// Runs `emit` at the start of the function that will run the current code.
    pub fn in_frame<R>(&self, emit: impl FnOnce() -> R) -> R {
        let mut region = self.position().block().region().expect("the position is in the module");
        while let Some(outer) =
            region.parent().block().and_then(|it| it.region()).filter(|_| !has_frame(region.parent()))
        {
            region = outer;
        }
        self.at(Position::start(region.block()), emit)
    }

    /// Room for a value of `ty` in the current frame.
    pub fn slot(&self, ty: Type<'ir>) -> Result<Value<'ir>> {
        let ty = self.storable(ty)?;
        Ok(self.in_frame(|| {
            let one = self.int(self.i64, 1);
            self.build(|b| llvm::alloca(b, one, ty, self.ptr))
        }))
    }

    /// The address of a field or an element of the `aggregate` at `base`.
    pub fn member(&self, base: Value<'ir>, aggregate: Type<'ir>, number: usize) -> Value<'ir> {
        let path = self.context.i32_array_attr(&[0, number as i32]);
        self.build(|b| llvm::element_address(b, base, &[], path, aggregate))
    }

    /// The address `count` values of the LLVM type `element` past `base`.
    pub fn advance(&self, base: Value<'ir>, element: Type<'ir>, count: Value<'ir>) -> Value<'ir> {
        let (count, path) = (self.sign_extend(count, self.i64), self.context.i32_array_attr(&[i32::MIN]));
        self.build(|b| llvm::element_address(b, base, &[count], path, element))
    }

    pub fn size_of(&self, ty: Type<'ir>) -> Value<'ir> {
        self.address_bits(self.advance(self.null(), ty, self.int(self.i64, 1)))
    }

    pub fn offset_of(&self, record: Type<'ir>, field: usize) -> Value<'ir> {
        self.address_bits(self.member(self.null(), record, field))
    }

    pub fn alignment_of(&self, ty: Type<'ir>) -> Result<Value<'ir>> {
        Ok(self.offset_of(self.record_type(&[self.context.int(8), ty])?, 1))
    }

    /// The address of a variable; for a memref, that of its first element.
    pub fn address(&self, variable: Value<'ir>) -> Result<Value<'ir>> {
        if variable.ty() == self.ptr {
            return Ok(variable);
        }
        if variable.ty().as_memref().is_none() {
            let message =
                format!("an OpenMP variable must be an !llvm.ptr or a strided memref, not '{}'", variable.ty());
            return Err(self.location().error(message));
        }
        let descriptor = self.reinterpret(variable, self.storable(variable.ty())?);
        let field = |number: i64, ty: Type<'ir>| self.build(|b| llvm::extract_value(b, descriptor, vec![number], ty));
        Ok(self.advance(field(1, self.ptr), self.storable(variable.ty().element())?, field(2, self.i64)))
    }

    /// The subscripts of the first element, if `variable` is a memref of `ty`.
    fn origin(&self, variable: Value<'ir>, ty: Type<'ir>) -> Option<Vec<Value<'ir>>> {
        let memref = variable.ty().as_memref().filter(|memref| memref.element == ty)?;
        Some(memref.sizes.iter().map(|_| self.index(0)).collect())
    }

    pub fn load(&self, variable: Value<'ir>, ty: Type<'ir>) -> Result<Value<'ir>> {
        if let Some(origin) = self.origin(variable, ty) {
            return Ok(self.build(|b| memref::load(b, variable, &origin)));
        }
        let (address, storable) = (self.address(variable)?, self.storable(ty)?);
        Ok(self.reinterpret(self.build(|b| llvm::load(b, address, None, None, false, storable)), ty))
    }

    pub fn store(&self, value: Value<'ir>, variable: Value<'ir>) -> Result {
        if let Some(origin) = self.origin(variable, value.ty()) {
            self.build(|b| memref::store(b, value, variable, &origin));
            return Ok(());
        }
        let (address, value) = (self.address(variable)?, self.reinterpret(value, self.storable(value.ty())?));
        self.build(|b| llvm::store(b, value, address, None, None));
        Ok(())
    }

    /// A new `aggregate` in the current frame that starts with `values`, from its member `first` on.
    pub fn pack(&self, aggregate: Type<'ir>, first: usize, values: &[Value<'ir>]) -> Result<Value<'ir>> {
        let address = self.slot(aggregate)?;
        for (number, &value) in values.iter().enumerate() {
            self.store(value, self.member(address, aggregate, first + number))?;
        }
        Ok(address)
    }

    /// The address of a new array of these `i64`s.
    pub fn pack_words(&self, words: &[Value<'ir>]) -> Result<Value<'ir>> {
        self.pack(self.array_type(words.len(), self.i64)?, 0, words)
    }

    /// Copies a value of the LLVM type `ty`, however large.
    pub fn copy(&self, source: Value<'ir>, target: Value<'ir>, ty: Type<'ir>) {
        let (size, volatile) = (self.size_of(ty), self.context.int(1).int_attr(0));
        self.build(|b| llvm::memcpy(b, target, source, size, volatile));
    }
}
