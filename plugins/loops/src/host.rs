//! Nests that a host compiler has raised. The host keeps its own loops, which it has optimised, and runs them if the
//! nest hands the work back. So a nest need never be slower than the host.

use skewer_framework::{Builder, Op, Type, Value, Values};
use skewer_poly as poly;
use skewer_upstream::{arith, func, memref, scf};

use crate::memory;

/// On such a function, the numbers of its arguments that are slots for outputs. The last is a byte that is set to 1 to
/// hand the work back, and the others are then ignored.
const SLOTS: &str = "skewer.slots";

#[derive(Clone, Copy)]
pub struct HandBack<'ir> {
    flag: Value<'ir>,
}

impl<'ir> HandBack<'ir> {
    /// `None` unless all that the host would see of the function is done by `nest`, and that runs at most once.
    pub fn of(nest: &poly::Nest<'ir>) -> Option<Self> {
        let function = nest.op.ancestors().find(|op| !op.is::<scf::If>())?;
        let entry = function.cast::<func::Func>()?.body.entry()?;
        let argument = |number| entry.arguments().nth(usize::try_from(number).ok()?);
        let slots: Values = function.attr(SLOTS)?.as_ints()?.into_iter().map(argument).collect::<Option<_>>()?;
        let (mut is_before, mut is_harmless) = (true, true);
        entry.walk(&mut |op| {
            is_before &= op != nest.op;
            is_harmless &= match memory::touch(op) {
                _ if op == nest.op || nest.op.contains(op) => true,
                Some(touch) if touch.stored.is_some() => slots.contains(&touch.array),
                Some(_) => is_before,
                None if op.regions().len() > 0 => op.is::<scf::If>(),
                None => op.is_terminator() || op.is_pure() || (is_before && op.is_effectless()),
            };
        });
        let flag = *slots.last().filter(|flag| flag.ty() == flag.ty().context().int(8).memref(&[]))?;
        let are_numbers = nest.results.iter().all(|result| result.ty().bits().is_some());
        (is_harmless && are_numbers).then_some(Self { flag })
    }

    /// Hands the work back, and returns values of these `types` that mean nothing.
    pub fn write(self, types: &[Type<'ir>], b: &mut Builder<'ir>) -> Values<'ir> {
        let yes = arith::int(b, b.context().int(8), 1);
        memref::store(b, yes, self.flag, &[]);
        let zero = |ty: &Type<'ir>| arith::constant(b, if ty.is_float() { ty.float_attr(0.0) } else { ty.int_attr(0) });
        types.iter().map(zero).collect()
    }
}

/// Erases the host's functions under `root` in which no nest has `gained`. Their absence tells the host so.
pub fn drop_unchanged<'ir>(root: Op<'ir>, gained: impl Fn(Op<'ir>) -> bool, b: &mut Builder<'ir>) {
    let functions: Vec<Op> = root.regions().flat_map(|it| it.blocks()).flat_map(|it| it.ops()).collect();
    for function in functions.into_iter().filter(|function| function.attr(SLOTS).is_some()) {
        if gained(function) { b.set_attr(function, SLOTS, None) } else { b.erase(function) }
    }
}
