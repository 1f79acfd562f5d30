//! Makes constants, each once in a function, in a dialect that fits there.

use rustc_hash::FxHashMap;
use skewer_framework::{Attr, Block, Builder, Op, Position, Type, TypeKind, Value};
use skewer_upstream::arith;

/// Constants go at the start of the innermost isolated region. There they are in sight of all its code, count as affine
/// symbols, and stay out of regions that must hold one op alone.
#[derive(Default)]
pub struct Pool<'ir> {
    constants: FxHashMap<(Block<'ir>, Attr<'ir>, Type<'ir>), Option<Value<'ir>>>,
    made: Vec<Value<'ir>>,
}

impl<'ir> Pool<'ir> {
    /// `author` is an op whose folder has given `attr`. `None` if no dialect can make the constant.
    pub fn get(
        &mut self,
        builder: &mut Builder<'ir>,
        host: Block<'ir>,
        (attr, author): (Attr<'ir>, Option<Op<'ir>>),
        ty: Type<'ir>,
    ) -> Option<Value<'ir>> {
        *self.constants.entry((host, attr, ty)).or_insert_with(|| {
            let made = builder.at(Position::start(host), |builder| materialize(builder, host, attr, author, ty));
            self.made.extend(made);
            made
        })
    }

    pub fn erase_unused(self, builder: &mut Builder<'ir>) {
        self.made
            .into_iter()
            .filter(|value| !value.is_used())
            .filter_map(Value::defining_op)
            .for_each(|op| builder.erase(op));
    }
}

pub fn materialize<'ir>(
    builder: &mut Builder<'ir>,
    host: Block<'ir>,
    attr: Attr<'ir>,
    author: Option<Op<'ir>>,
    ty: Type<'ir>,
) -> Option<Value<'ir>> {
    let function = host.parent()?;
    builder.set_location(function.location());
    let element = ty.element();
    let is_signless = !matches!(element.kind(), TypeKind::Int(bits) if element != ty.context().int(bits));
    if attr.ty() != ty || element.bits().is_none() || !is_signless {
        return builder.materialize(author?, attr, ty);
    }
    let is_lowered = matches!(function.dialect(), "ssa" | "llvm");
    let own = is_lowered.then(|| builder.materialize(function, attr, ty)).flatten();
    Some(own.unwrap_or_else(|| arith::constant(builder, attr)))
}
