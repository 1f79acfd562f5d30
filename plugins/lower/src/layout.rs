//! Which `ssa` values stand for a value of each source type, and where they lie in memory.
//!
//! Sizes and alignments are those of the C ABI, which x86-64 and aarch64 agree on.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use skewer_framework::{Context, LlvmType, MemRefType, Type, TypeKind};

/// The most `ssa` values that one source value may take. Types in memory can be larger.
const MOST_PARTS: u64 = 1 << 16;
/// The most lanes in a vector. Ops on vectors are written out, so this bounds the code.
const MOST_LANES: i64 = 1 << 16;

pub struct Layout<'ir> {
    /// The distance between neighbours in an array.
    pub size: u64,
    pub alignment: u64,
    pub part_count: u64,
    pub shape: Shape<'ir>,
    pub memref: Option<MemRefType<'ir>>,
    parts: OnceCell<Vec<Part<'ir>>>,
}

pub enum Shape<'ir> {
    Machine(Type<'ir>),
    /// Each field with its offset.
    Record(Vec<(u64, Rc<Layout<'ir>>)>),
    Array(u64, Rc<Layout<'ir>>),
}

#[derive(Clone, Copy)]
pub struct Part<'ir> {
    pub ty: Type<'ir>,
    pub offset: u64,
}

/// A field or an element, at any depth.
pub struct Member<'ir> {
    pub layout: Rc<Layout<'ir>>,
    pub offset: u64,
    pub first_part: u64,
}

impl<'ir> Layout<'ir> {
    fn new(size: u64, alignment: u64, part_count: u64, shape: Shape<'ir>) -> Option<Self> {
        let size = size.checked_next_multiple_of(alignment).filter(|&size| i64::try_from(size).is_ok())?;
        Some(Self { size, alignment, part_count, shape, memref: None, parts: OnceCell::new() })
    }

    fn machine(ty: Type<'ir>) -> Option<Self> {
        let bits = u64::from(ty.element().bits().unwrap_or(64)) * u64::from(ty.lanes().unwrap_or(1));
        let bytes = bits.div_ceil(8);
        let natural = bytes.next_power_of_two();
        Self::new(bytes, if ty.lanes().is_some() { natural } else { natural.min(16) }, 1, Shape::Machine(ty))
    }

    fn array(count: u64, element: Rc<Self>) -> Option<Self> {
        let (size, part_count) = (element.size.checked_mul(count)?, element.part_count.saturating_mul(count));
        Self::new(size, element.alignment, part_count, Shape::Array(count, element))
    }

    pub fn record(fields: Vec<Rc<Self>>, packed: bool) -> Option<Self> {
        let (mut end, mut alignment, mut part_count, mut placed) = (0u64, 1, 0u64, Vec::new());
        for field in fields {
            let own = if packed { 1 } else { field.alignment };
            let offset = end.checked_next_multiple_of(own)?;
            (end, alignment) = (offset.checked_add(field.size)?, alignment.max(own));
            part_count = part_count.saturating_add(field.part_count);
            placed.push((offset, field));
        }
        Self::new(end, alignment, part_count, Shape::Record(placed))
    }

    /// The machine values of the type, in order; `None` if there are too many.
    pub fn parts(&self) -> Option<&[Part<'ir>]> {
        (self.part_count <= MOST_PARTS).then(|| {
            &self.parts.get_or_init(|| {
                let mut parts = Vec::new();
                self.collect(0, &mut parts);
                parts
            })[..]
        })
    }

    fn collect(&self, offset: u64, parts: &mut Vec<Part<'ir>>) {
        match &self.shape {
            _ if self.part_count == 0 => {}
            &Shape::Machine(ty) => parts.push(Part { ty, offset }),
            Shape::Record(fields) => fields.iter().for_each(|(start, field)| field.collect(offset + start, parts)),
            Shape::Array(count, item) => (0..*count).for_each(|index| item.collect(offset + index * item.size, parts)),
        }
    }

    /// The member that `llvm.extractvalue` finds at `path`.
    pub fn member(self: &Rc<Self>, path: &[i64]) -> Option<Member<'ir>> {
        let whole = Member { layout: self.clone(), offset: 0, first_part: 0 };
        path.iter().try_fold(whole, |outer, &index| {
            let index = u64::try_from(index).ok()?;
            let (layout, offset, skipped) = match &outer.layout.shape {
                Shape::Machine(_) => return None,
                Shape::Array(count, item) => {
                    (index < *count).then(|| (item, index * item.size, index.saturating_mul(item.part_count)))?
                }
                Shape::Record(fields) => {
                    let (offset, field) = fields.get(index as usize)?;
                    let earlier = fields[..index as usize].iter().map(|(_, field)| field.part_count);
                    (field, *offset, earlier.fold(0, u64::saturating_add))
                }
            };
            let first_part = outer.first_part.saturating_add(skipped);
            Some(Member { layout: layout.clone(), offset: outer.offset + offset, first_part })
        })
    }
}

/// Whether the LLVM pointer `ty` is a plain address. These spaces of x86 are segments, and pointers of 32 bits.
fn is_flat(ty: Type<'_>) -> bool {
    !matches!(ty.llvm_address_space(), Some(256..=258 | 270 | 271))
}

/// The machine types that all code needs, and the layouts found so far.
pub struct Types<'ir> {
    pub bool: Type<'ir>,
    pub i32: Type<'ir>,
    pub i64: Type<'ir>,
    pub ptr: Type<'ir>,
    layouts: RefCell<FxHashMap<Type<'ir>, Option<Rc<Layout<'ir>>>>>,
}

impl<'ir> Types<'ir> {
    pub fn new(context: Context<'ir>) -> Self {
        let ptr = skewer_ssa::Ptr.get(context);
        Self { bool: context.int(1), i32: context.int(32), i64: context.int(64), ptr, layouts: RefCell::default() }
    }

    /// `None` for a type that has no lowering.
    pub fn layout(&self, ty: Type<'ir>) -> Option<Rc<Layout<'ir>>> {
        if let Some(known) = self.layouts.borrow().get(&ty) {
            return known.clone();
        }
        // A struct that holds itself finds this entry, and so has no layout.
        self.layouts.borrow_mut().insert(ty, None);
        let layout = self.compute(ty).map(Rc::new);
        self.layouts.borrow_mut().insert(ty, layout.clone());
        layout
    }

    pub fn record(&self, fields: &[Type<'ir>], packed: bool) -> Option<Layout<'ir>> {
        Layout::record(fields.iter().map(|&field| self.layout(field)).collect::<Option<_>>()?, packed)
    }

    fn compute(&self, ty: Type<'ir>) -> Option<Layout<'ir>> {
        match ty.kind() {
            TypeKind::Int(0) | TypeKind::Tensor => None,
            TypeKind::Int(bits) => Layout::machine(ty.context().int(bits)),
            TypeKind::Index => Layout::machine(self.i64),
            TypeKind::Function => Layout::machine(self.ptr),
            TypeKind::Complex => self.record(&[ty.element(); 2], false),
            TypeKind::UnrankedMemRef => self.record(&[self.i64, self.ptr], false),
            TypeKind::Vector => self.vector(ty),
            TypeKind::MemRef => {
                let memref = ty.as_memref()?;
                let mut fields = vec![self.ptr, self.ptr];
                fields.resize(3 + 2 * memref.sizes.len(), self.i64);
                Some(Layout { memref: Some(memref), ..self.record(&fields, false)? })
            }
            _ if ty.is_float() || ty == self.ptr => Layout::machine(ty),
            _ => match ty.as_llvm() {
                Some(LlvmType::Pointer) if is_flat(ty) => Layout::machine(self.ptr),
                Some(LlvmType::Void) => self.record(&[], false),
                Some(LlvmType::Array { count, element }) => Layout::array(count, self.layout(element)?),
                Some(LlvmType::Struct { fields, packed }) => self.record(&fields, packed),
                Some(_) => None,
                None => self.asynchronous(ty),
            },
        }
    }

    /// A vector is an array of its rows. Pointers in it are integers.
    fn vector(&self, ty: Type<'ir>) -> Option<Layout<'ir>> {
        let Shape::Machine(element) = self.layout(ty.element()).filter(|_| !ty.is_scalable())?.shape else {
            return None;
        };
        let element = if element == self.ptr { self.i64 } else { element };
        let mut sizes: Vec<i64> = ty.shape()?.into_iter().collect::<Option<_>>()?;
        sizes.iter().try_fold(1i64, |count, &size| count.checked_mul(size)).filter(|&count| count <= MOST_LANES)?;
        let lanes = sizes.pop().unwrap_or(1);
        let row = Layout::machine(element.vector(&[lanes]))?;
        sizes.into_iter().rev().try_fold(row, |inner, count| Layout::array(count as u64, Rc::new(inner)))
    }

    /// Asynchronous work runs at once, so a token is nothing and a future is its value.
    fn asynchronous(&self, ty: Type<'ir>) -> Option<Layout<'ir>> {
        match ty.name() {
            "async.token" | "async.group" => self.record(&[], false),
            "async.value" => self.record(&ty.inner_types(), false),
            _ => None,
        }
    }
}
