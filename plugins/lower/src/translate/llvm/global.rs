//! `llvm.mlir.global`. An initialiser is worked out now if it can be, and else by a constructor.

use rustc_hash::FxHashMap;
use skewer_framework::{Attr, AttrValue, Block, Builder, Op, Type, Value};
use skewer_ssa::{self as ssa, Linkage};
use skewer_upstream::arith::IntPredicate;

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

/// The symbol, and the offset from it, that the `llvm.mlir.alias` `op` stands for.
pub fn declare_alias<'ir>(unit: &Unit<'ir>, op: Op<'ir>) -> Result<(&'ir str, i64)> {
    let image = Evaluator { unit, images: FxHashMap::default() }.run(op.region(0).block());
    let address = image.and_then(|image| match image.pointers[..] {
        [(0, symbol)] => Some((symbol, image.word(0))),
        _ => None,
    });
    address.ok_or_else(|| op.error("must be a symbol plus a constant"))
}

/// Whether this module holds the memory of the global `op`.
pub fn is_defined<'ir>(unit: &Unit<'ir>, op: Op<'ir>) -> Result<bool> {
    let has_value = op.attr("value").is_some() || op.region(0).entry().is_some();
    let is_declaration = matches!(&*unit.keyword(attribute(op, "linkage")?), "external" | "extern_weak");
    Ok((has_value || !is_declaration) && !symbol::is_copy(unit, op))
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

    fn get(&self, op: Op<'ir>, index: usize) -> Option<Image<'ir>> {
        self.images.get(&op.operand(index)).cloned()
    }

    /// An integer operand that holds no address, sign-extended.
    fn number(&self, op: Op<'ir>, index: usize) -> Option<i64> {
        let (image, bits) = (self.get(op, index)?, op.operand(index).ty().bits().filter(|&bits| bits <= 64)?);
        image.pointers.is_empty().then(|| image.word(0) << (64 - bits) >> (64 - bits))
    }

    fn evaluate(&mut self, op: Op<'ir>) -> Option<Image<'ir>> {
        let ty = op.results().next()?.ty();
        let layout = self.unit.types.layout(ty)?;
        let integer = |number: i64| {
            ty.is_int().then(|| data::encode(ty.int_attr(number), &layout)).flatten().map(Image::of_bytes)
        };
        let is_word = |ty: Type<'ir>| ty.bits().unwrap_or(64) == 64 && ty.shape().is_none();
        match op.name().strip_prefix("llvm.")? {
            "mlir.undef" | "mlir.poison" | "mlir.zero" => Some(Image::default()),
            "mlir.constant" => data::encode(op.attr("value")?, &layout).map(Image::of_bytes),
            "mlir.addressof" => {
                Some(Image { bytes: vec![0; 8], pointers: vec![(0, op.attr("global_name")?.as_symbol()?)] })
            }
            "bitcast" | "addrspacecast" | "freeze" => self.get(op, 0),
            "ptrtoint" | "inttoptr" if is_word(ty) && is_word(op.operand(0).ty()) => self.get(op, 0),
            "ptrtoint" => {
                integer(self.get(op, 0).filter(|image| image.pointers.is_empty())?.word(0)).filter(|_| layout.size <= 8)
            }
            "trunc" | "sext" => integer(self.number(op, 0)?),
            "zext" if layout.size <= 8 => integer(self.number(op, 0).and(self.get(op, 0))?.word(0)),
            "add" | "sub" | "mul" | "and" | "or" | "shl" => {
                let (lhs, rhs) = (self.number(op, 0)?, self.number(op, 1)?);
                integer(match op.name() {
                    "llvm.add" => lhs.wrapping_add(rhs),
                    "llvm.sub" => lhs.wrapping_sub(rhs),
                    "llvm.mul" => lhs.wrapping_mul(rhs),
                    "llvm.and" => lhs & rhs,
                    "llvm.or" => lhs | rhs,
                    _ => lhs.wrapping_shl(rhs as u32),
                })
            }
            "getelementptr" if is_word(ty) => {
                let (base, (mut bytes, scales)) = (self.get(op, 0)?, displacement(self.unit, op).ok()?);
                for (index, scale) in scales.into_iter().enumerate() {
                    bytes = bytes.wrapping_add(self.number(op, index + 1)?.wrapping_mul(scale));
                }
                Some(Image { bytes: base.word(0).wrapping_add(bytes).to_le_bytes().into(), ..base })
            }
            "icmp" => {
                let (lhs, rhs) = (self.number(op, 0)?, self.number(op, 1)?);
                integer(
                    match IntPredicate::from_attr(op.attr("predicate")?)? {
                        IntPredicate::Eq => lhs == rhs,
                        IntPredicate::Ne => lhs != rhs,
                        IntPredicate::Slt => lhs < rhs,
                        IntPredicate::Sgt => lhs > rhs,
                        _ => return None,
                    }
                    .into(),
                )
            }
            "select" => self.get(op, if self.number(op, 0)? == 0 { 2 } else { 1 }),
            "extractvalue" => {
                let member = self.unit.types.layout(op.operand(0).ty())?.member(&op.attr("position")?.as_ints()?)?;
                Some(self.images.get(&op.operand(0))?.piece(member.offset, member.layout.size))
            }
            "insertvalue" if layout.size <= data::MOST_BYTES => {
                let (member, piece) = (layout.member(&op.attr("position")?.as_ints()?)?, self.get(op, 1)?);
                // A long chain of insertions must not copy the whole each time.
                let mut whole = if op.operand(0).uses().len() == 1 {
                    self.images.remove(&op.operand(0))?
                } else {
                    self.get(op, 0)?
                };
                whole.overwrite(member.offset, member.layout.size, piece);
                Some(whole)
            }
            _ => None,
        }
    }
}

pub(super) fn define<'ir>(unit: &Unit<'ir>, builder: &mut Builder<'ir>, op: Op<'ir>) -> Result {
    let (name, layout) =
        (attribute::<&str>(op, "sym_name")?, unit.layout(attribute(op, "global_type")?, op.location())?);
    if let Some(list) =
        attribute::<Option<Vec<Attr<'ir>>>>(op, "target_specific_attrs")?.filter(|list| !list.is_empty())
    {
        return Err(op.error(format!("'{name}' has the attribute {}, which is not supported", list[0])));
    }
    let (initializer, defined) = (op.region(0).entry(), is_defined(unit, op)?);
    let mut deferred = None;
    let image = match (op.attr("value"), initializer) {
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
    let (constant, thread_local) =
        (attribute::<bool>(op, "constant")? && !is_set_later, attribute(op, "thread_local_")?);
    let bytes = image
        .as_ref()
        .map(|image| &image.bytes[..image.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]);
    let global = ssa::global(
        builder,
        name,
        symbol::linkage(unit, op, defined)?.unwrap_or(Linkage::External),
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
