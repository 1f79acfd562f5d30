//! `llvm.mlir.global`. An initialiser is worked out now if it can be, and else by a constructor.

use rustc_hash::FxHashMap;
use skewer_framework::{Attr, AttrValue, Block, Builder, Op, Type, Value, match_op};
use skewer_ssa::{self as ssa, Linkage};
use skewer_upstream::arith::IntPredicate;
use skewer_upstream::llvm::{self, CastOp, ConversionOp, IntOp};

use super::memory::displacement;
use super::symbol;
use crate::translate::{attribute, write_body};
use crate::unit::Unit;
use crate::{Result, data};

/// The memory of a constant.
#[derive(Clone, Default)]
struct Image<'ir> {
    /// The first bytes; the rest are zero.
    bytes: Vec<u8>,
    /// Each place where the address of a symbol is added to the word that the bytes have.
    pointers: Vec<(u64, &'ir str)>,
}

impl<'ir> Image<'ir> {
    fn of_bytes(bytes: Vec<u8>) -> Self {
        Self { bytes, pointers: Vec::new() }
    }

    fn word(&self, offset: u64) -> i64 {
        i64::from_le_bytes(std::array::from_fn(|index| self.bytes.get(offset as usize + index).copied().unwrap_or(0)))
    }

    fn piece(&self, offset: u64, size: u64) -> Self {
        let inside = self.pointers.iter().filter(|(place, _)| (offset..offset + size).contains(place));
        Self {
            bytes: self.bytes.iter().skip(offset as usize).take(size as usize).copied().collect(),
            pointers: inside.map(|&(place, symbol)| (place - offset, symbol)).collect(),
        }
    }

    fn overwrite(&mut self, offset: u64, size: u64, piece: Self) {
        let (start, end) = (offset as usize, (offset + size) as usize);
        if start < self.bytes.len() {
            self.pointers.retain(|(place, _)| !(offset..offset + size).contains(place));
            self.bytes[start..].iter_mut().take(end - start).for_each(|byte| *byte = 0);
        }
        if !piece.bytes.is_empty() {
            self.bytes.resize(self.bytes.len().max(start + piece.bytes.len()), 0);
            self.bytes[start..][..piece.bytes.len()].copy_from_slice(&piece.bytes);
        }
        self.pointers.extend(piece.pointers.into_iter().map(|(place, symbol)| (offset + place, symbol)));
    }
}

/// The symbol, and the offset from it, that `alias` stands for.
pub fn declare_alias<'ir>(unit: &Unit<'ir>, alias: llvm::Alias<'ir>) -> Result<(&'ir str, i64)> {
    let image = Evaluator { unit, images: FxHashMap::default() }.run(alias.initializer.block());
    let address = image.and_then(|image| match image.pointers[..] {
        [(0, symbol)] => Some((symbol, image.word(0))),
        _ => None,
    });
    address.ok_or_else(|| alias.op.error("must be a symbol plus a constant"))
}

/// Whether this module holds the memory of `global`.
pub fn is_defined(global: llvm::Global<'_>) -> bool {
    let has_value = global.value.is_some() || global.initializer.entry().is_some();
    let linkage = llvm::Linkage::from_attr(global.linkage);
    let is_declaration = matches!(linkage, Some(llvm::Linkage::External | llvm::Linkage::ExternWeak));
    (has_value || !is_declaration) && !symbol::is_copy(global.op)
}

struct Evaluator<'unit, 'ir> {
    unit: &'unit Unit<'ir>,
    images: FxHashMap<Value<'ir>, Image<'ir>>,
}

impl<'ir> Evaluator<'_, 'ir> {
    /// The value that `block` returns; `None` if some op in it has to run.
    fn run(&mut self, block: Block<'ir>) -> Option<Image<'ir>> {
        for op in block.ops() {
            if op.is_terminator() {
                return self.images.remove(&op.operands().next()?);
            }
            let image = self.evaluate(op)?;
            self.images.insert(op.results().next()?, image);
        }
        None
    }

    fn get(&self, value: Value<'ir>) -> Option<Image<'ir>> {
        self.images.get(&value).cloned()
    }

    /// An integer that holds no address, sign-extended.
    fn number(&self, value: Value<'ir>) -> Option<i64> {
        let (image, bits) = (self.get(value)?, value.ty().bits().filter(|&bits| bits <= 64)?);
        image.pointers.is_empty().then(|| image.word(0) << (64 - bits) >> (64 - bits))
    }

    fn evaluate(&mut self, op: Op<'ir>) -> Option<Image<'ir>> {
        let ty = op.results().next()?.ty();
        let layout = self.unit.types.layout(ty)?;
        let integer = |number: i64| {
            ty.is_int().then(|| data::encode(ty.int_attr(number), &layout)).flatten().map(Image::of_bytes)
        };
        let is_word = |ty: Type<'ir>| ty.bits().unwrap_or(64) == 64 && ty.shape().is_none();
        match_op!(op {
            llvm::Constant as it => data::encode(it.value, &layout).map(Image::of_bytes),
            llvm::Undefined as _ => Some(Image::default()),
            llvm::Zero as _ => Some(Image::default()),
            llvm::AddressOf as it => Some(Image { bytes: vec![0; 8], pointers: vec![(0, it.global_name.0)] }),
            llvm::Conversion as it => match it.kind {
                ConversionOp::Bitcast | ConversionOp::AddrSpaceCast | ConversionOp::Freeze => self.get(it.input),
                ConversionOp::Trunc | ConversionOp::SExt => integer(self.number(it.input)?),
                ConversionOp::ZExt if layout.size <= 8 => integer(self.number(it.input).and(self.get(it.input))?.word(0)),
                _ => None,
            },
            llvm::Cast as it => match self.get(it.input)? {
                image if is_word(ty) && is_word(it.input.ty()) => Some(image),
                image if it.kind == CastOp::PtrToInt && image.pointers.is_empty() && layout.size <= 8 => {
                    integer(image.word(0))
                }
                _ => None,
            },
            llvm::IntBinary as it => integer(self.arithmetic(it)?),
            llvm::Icmp as it => integer(self.compare(it)?.into()),
            llvm::Select as it => self.get(if self.number(it.condition)? == 0 { it.if_false } else { it.if_true }),
            llvm::ElementAddress as it => self.element_address(&it).filter(|_| is_word(ty)),
            llvm::ExtractValue as it => {
                let member = self.unit.types.layout(it.container.ty())?.member(&it.position)?;
                Some(self.images.get(&it.container)?.piece(member.offset, member.layout.size))
            },
            llvm::InsertValue as it => self.insert(&it),
            else => None,
        })
    }

    fn arithmetic(&self, binary: llvm::IntBinary<'ir>) -> Option<i64> {
        let (lhs, rhs) = (self.number(binary.lhs)?, self.number(binary.rhs)?);
        match binary.kind {
            IntOp::Add => Some(lhs.wrapping_add(rhs)),
            IntOp::Sub => Some(lhs.wrapping_sub(rhs)),
            IntOp::Mul => Some(lhs.wrapping_mul(rhs)),
            IntOp::And => Some(lhs & rhs),
            IntOp::Or => Some(lhs | rhs),
            IntOp::Shl => Some(lhs.wrapping_shl(rhs as u32)),
            _ => None,
        }
    }

    fn compare(&self, comparison: llvm::Icmp<'ir>) -> Option<bool> {
        let (lhs, rhs) = (self.number(comparison.lhs)?, self.number(comparison.rhs)?);
        match comparison.predicate {
            IntPredicate::Eq => Some(lhs == rhs),
            IntPredicate::Ne => Some(lhs != rhs),
            IntPredicate::Slt => Some(lhs < rhs),
            IntPredicate::Sgt => Some(lhs > rhs),
            _ => None,
        }
    }

    fn element_address(&self, address: &llvm::ElementAddress<'ir>) -> Option<Image<'ir>> {
        let (base, (mut bytes, scales)) = (self.get(address.base)?, displacement(self.unit, address).ok()?);
        for (&index, scale) in address.indices.iter().zip(scales) {
            bytes = bytes.wrapping_add(self.number(index)?.wrapping_mul(scale));
        }
        Some(Image { bytes: base.word(0).wrapping_add(bytes).to_le_bytes().into(), ..base })
    }

    fn insert(&mut self, insert: &llvm::InsertValue<'ir>) -> Option<Image<'ir>> {
        let layout = self.unit.types.layout(insert.out.ty()).filter(|layout| layout.size <= data::MOST_BYTES)?;
        let (member, piece) = (layout.member(&insert.position)?, self.get(insert.value)?);
        // A long chain of insertions must not copy the whole each time.
        let is_last_use = insert.container.uses().len() == 1;
        let mut whole = if is_last_use { self.images.remove(&insert.container) } else { self.get(insert.container) }?;
        whole.overwrite(member.offset, member.layout.size, piece);
        Some(whole)
    }
}

pub(super) fn define<'ir>(unit: &Unit<'ir>, builder: &mut Builder<'ir>, source: llvm::Global<'ir>) -> Result {
    let llvm::Global { op, sym_name: name, thread_local, .. } = source;
    let layout = unit.layout(source.global_type, op.location())?;
    if let Some(list) =
        attribute::<Option<Vec<Attr<'ir>>>>(op, "target_specific_attrs")?.filter(|list| !list.is_empty())
    {
        return Err(op.error(format!("'{name}' has the attribute {}, which is not supported", list[0])));
    }
    let (initializer, defined) = (source.initializer.entry(), is_defined(source));
    let mut deferred = None;
    let image = match (source.value, initializer) {
        _ if !defined => None,
        (Some(value), _) => {
            Some(Image::of_bytes(data::encode(value, &layout).ok_or_else(|| op.error(data::UNREADABLE))?))
        }
        (None, Some(block)) => Evaluator { unit, images: FxHashMap::default() }.run(block).or_else(|| {
            deferred = Some(block);
            Some(Image::default())
        }),
        (None, None) => Some(Image::default()),
    };
    let pointers = image.as_ref().filter(|image| !image.pointers.is_empty()).map(|image| {
        let entry = |&(offset, symbol): &(u64, &str)| {
            let number = |number: i64| unit.types.i64.int_attr(number);
            unit.context.array_attr(&[
                number(offset as i64),
                unit.context.symbol_attr(symbol),
                number(image.word(offset)),
            ])
        };
        image.pointers.iter().map(entry).collect::<Vec<Attr<'ir>>>()
    });
    let alignment = attribute::<Option<u64>>(op, "alignment")?.unwrap_or(layout.alignment).next_power_of_two();
    let is_set_later = deferred.is_some() || attribute(op, "externally_initialized")?;
    let constant = source.constant && !is_set_later;
    let bytes = image
        .as_ref()
        .map(|image| &image.bytes[..image.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]);
    let global = ssa::global(
        builder,
        name,
        symbol::linkage(op, defined)?.unwrap_or(Linkage::External),
        layout.size,
        alignment,
        bytes,
        pointers,
        constant,
        thread_local,
    );
    symbol::place(unit, builder, op, global, defined)?;

    let Some(block) = deferred else { return Ok(()) };
    if thread_local {
        return Err(op.error("is thread-local, so its initialiser has to be a plain constant"));
    }
    let ty = unit.context.function(&[], &[]);
    let constructor = unit.fresh_name(&format!("initialize.{name}"), Some(ty));
    ssa::constructor(builder, &constructor, 0, false);
    let function = ssa::func(builder, &constructor, Linkage::Internal, ty, false);
    write_body(unit, builder, function, |translator, _| {
        translator.store_parts(&layout, &translator.inline(block, &[])?, translator.address_of(name))?;
        translator.return_values(&[]);
        Ok(())
    })
}
