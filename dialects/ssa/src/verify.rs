//! The checks that the declarations cannot express. Back ends rely on all of them.

use std::cmp::Ordering as Comparison;
use std::collections::HashSet;

use skewer_framework::dialect::constraints::Constraint;
use skewer_framework::{Op, Type, TypeKind, Verify};

use crate::{
    Abi, Alias, Alloca, AtomicLoad, AtomicRmw, AtomicStore, Call, CallIndirect, Cast, CastOp, CompareExchange,
    Constant, Func, Global, IntUnary, IntUnaryOp, Linkage, Machine, Ordering, Placement, Ptr, Select, Shuffle, Switch,
    VaStart,
};

type Verdict = Result<(), String>;

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(complaint()) }
}

fn power_of_two(alignment: u64) -> Verdict {
    require(alignment.is_power_of_two(), || format!("needs an alignment that is a power of two, not {alignment}"))
}

fn placement(op: Op<'_>) -> Verdict {
    let Placement { section, comdat, alignment, .. } = Placement::read(op)?;
    let is_name = |name: &str| !name.is_empty() && !name.contains('\0');
    require(section.into_iter().chain(comdat).all(is_name), || "has a name that no section or group can have".into())?;
    alignment.map_or(Ok(()), power_of_two)
}

fn abi<'ir>(op: Op<'ir>, inputs: impl Iterator<Item = Type<'ir>>, result_count: usize) -> Verdict {
    let mut has_result = result_count > 0;
    for (marks, ty) in Abi::read(op)?.arguments.into_iter().zip(inputs) {
        let ways = u8::from(marks.sret) + u8::from(marks.byval.is_some());
        require(ways == 0 || ways == 1 && Ptr::allows(ty), || format!("cannot pass {ty} as its marks say"))?;
        require(!marks.sret || !has_result, || "has a result beside its sret argument".into())?;
        has_result |= marks.sret;
    }
    Ok(())
}

impl Verify for Alias<'_> {
    fn verify(&self) -> Verdict {
        placement(self.op)
    }
}

impl Verify for Call<'_> {
    fn verify(&self) -> Verdict {
        abi(self.op, self.arguments.iter().map(|argument| argument.ty()), self.results.len())
    }
}

impl Verify for Func<'_> {
    fn verify(&self) -> Verdict {
        let (inputs, results) = self.function_type.as_function().unwrap_or_default();
        if let Some(other) = inputs.iter().chain(&results).find(|&&ty| !Machine::allows(ty)) {
            return Err(format!("cannot take or give {other}, which is no machine type"));
        }
        placement(self.op)?;
        abi(self.op, inputs.into_iter(), results.len())?;
        require(self.body.entry().is_some() || self.linkage != Linkage::Internal, || {
            "is internal, so it needs a body".into()
        })?;
        match self.body.blocks().flat_map(|block| block.arguments()).find(|argument| !Machine::allows(argument.ty())) {
            Some(other) => Err(format!("has a block that takes {}, which is no machine type", other.ty())),
            None => Ok(()),
        }
    }
}

impl Verify for Global<'_> {
    fn verify(&self) -> Verdict {
        placement(self.op)?;
        require(i64::try_from(self.size).is_ok(), || "has a negative size".into())?;
        let Some(data) = self.data else {
            return require(self.linkage != Linkage::Internal && self.pointers.is_none(), || {
                "needs data to be internal or to have pointers".into()
            });
        };
        require(data.len() as u64 <= self.size, || {
            format!("has {} bytes of data, but a size of {}", data.len(), self.size)
        })?;
        let mut offsets = Vec::new();
        for pointer in self.pointers.iter().flatten() {
            let offset = match pointer.as_array().as_deref() {
                Some(&[offset, symbol, addend]) if symbol.as_symbol().is_some() && addend.as_int().is_some() => {
                    offset.as_unsigned()
                }
                _ => None,
            };
            let offset =
                offset.ok_or_else(|| format!("needs each pointer as [offset, @symbol, addend], not {pointer}"))?;
            require(offset.saturating_add(8) <= self.size, || format!("has no room for a pointer at offset {offset}"))?;
            offsets.push(offset);
        }
        offsets.sort_unstable();
        require(offsets.windows(2).all(|pair| pair[0] + 8 <= pair[1]), || "has pointers that overlap".into())
    }
}

impl Verify for CallIndirect<'_> {
    fn verify(&self) -> Verdict {
        abi(self.op, self.arguments.iter().map(|argument| argument.ty()), self.results.len())?;
        let count = self.arguments.len();
        require(self.fixed.is_none_or(|fixed| fixed as usize <= count), || {
            format!("has more fixed arguments than its {count}")
        })
    }
}

impl Verify for VaStart<'_> {
    fn verify(&self) -> Verdict {
        require(self.op.parent().and_then(Op::cast::<Func<'_>>).is_none_or(|function| function.variadic), || {
            "must be in a variadic function".into()
        })
    }
}

impl Verify for Switch<'_> {
    fn verify(&self) -> Verdict {
        let (values, cases, ty) = (self.values.len(), self.cases.len(), self.selector.ty());
        require(values == cases, || format!("has {values} values for {cases} cases"))?;
        let mut seen = HashSet::new();
        self.values.iter().try_for_each(|&value| {
            require(value.ty() == ty && value.words().is_some(), || format!("needs values of type {ty}, not {value}"))?;
            require(seen.insert(value), || format!("has two cases for {value}"))
        })
    }
}

impl Verify for Constant<'_> {
    fn verify(&self) -> Verdict {
        let is_dense = || self.value.as_splat().is_some() || self.value.elements().is_some();
        require(self.value.words().is_some() || is_dense(), || {
            format!("needs a number or a dense vector, not {}", self.value)
        })
    }
}

impl Verify for IntUnary<'_> {
    fn verify(&self) -> Verdict {
        let is_whole_bytes = self.input.ty().element().bits().is_some_and(|bits| bits % 8 == 0);
        require(self.kind != IntUnaryOp::ByteSwap || is_whole_bytes, || "needs a whole number of bytes".into())
    }
}

impl Verify for Select<'_> {
    fn verify(&self) -> Verdict {
        let lanes = self.condition.ty().lanes();
        require(lanes.is_none() || lanes == self.out.ty().lanes(), || {
            "needs as many lanes in its values as in its condition".into()
        })
    }
}

impl Verify for Cast<'_> {
    fn verify(&self) -> Verdict {
        let (from, to) = (self.input.ty(), self.out.ty());
        let total = |ty: Type<'_>| Some(u64::from(ty.element().bits()?) * u64::from(ty.lanes().unwrap_or(1)));
        let (is_int, is_float) = (|ty: Type<'_>| ty.element().is_int(), |ty: Type<'_>| ty.element().is_float());
        let (ints, floats, change) =
            (is_int(from) && is_int(to), is_float(from) && is_float(to), total(to).cmp(&total(from)));
        let fits = match self.kind {
            CastOp::Trunc => ints && change == Comparison::Less,
            CastOp::ZExt | CastOp::SExt => ints && change == Comparison::Greater,
            CastOp::FpTrunc => floats && change == Comparison::Less,
            CastOp::FpExt => floats && change == Comparison::Greater,
            CastOp::FpToSi | CastOp::FpToUi => is_float(from) && is_int(to),
            CastOp::SiToFp | CastOp::UiToFp => is_int(from) && is_float(to),
            CastOp::Bitcast => total(from).is_some() && change == Comparison::Equal,
            CastOp::PtrToInt => Ptr::allows(from) && to.kind() == TypeKind::Int(64),
            CastOp::IntToPtr => from.kind() == TypeKind::Int(64) && Ptr::allows(to),
        };
        require(fits && (self.kind == CastOp::Bitcast || from.lanes() == to.lanes()), || {
            format!("cannot convert {from} to {to}")
        })
    }
}

impl Verify for Shuffle<'_> {
    fn verify(&self) -> Verdict {
        let (from, to) = (self.lhs.ty(), self.out.ty());
        let fits = to.element() == from.element() && to.lanes() == self.lanes.len().try_into().ok();
        require(fits, || format!("cannot make {to} from {} lanes of {from}", self.lanes.len()))?;
        let available = 2 * i64::from(from.lanes().unwrap_or(0));
        match self.lanes.iter().find(|lane| !(-1..available).contains(lane)) {
            Some(lane) => Err(format!("picks lane {lane} of {available}")),
            None => Ok(()),
        }
    }
}

impl Verify for Alloca<'_> {
    fn verify(&self) -> Verdict {
        power_of_two(self.alignment)
    }
}

fn atomic(ty: Type<'_>) -> Verdict {
    let is_word = Ptr::allows(ty) || matches!(ty.bits(), Some(8 | 16 | 32 | 64));
    require(is_word, || format!("needs a scalar of 8, 16, 32 or 64 bits, not {ty}"))
}

fn one_sided(ordering: Ordering, other_side: Ordering) -> Verdict {
    require(ordering != other_side && ordering != Ordering::AcqRel, || format!("cannot be {}", ordering.keyword()))
}

impl Verify for AtomicLoad<'_> {
    fn verify(&self) -> Verdict {
        atomic(self.value.ty()).and(one_sided(self.ordering, Ordering::Release))
    }
}

impl Verify for AtomicStore<'_> {
    fn verify(&self) -> Verdict {
        atomic(self.value.ty()).and(one_sided(self.ordering, Ordering::Acquire))
    }
}

impl Verify for AtomicRmw<'_> {
    fn verify(&self) -> Verdict {
        atomic(self.value.ty())
    }
}

impl Verify for CompareExchange<'_> {
    fn verify(&self) -> Verdict {
        atomic(self.expected.ty())
    }
}
