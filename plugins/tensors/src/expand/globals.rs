//! The globals of `ml_program`. Only those that are tensors of known shape, and need their memory, are left.

use rustc_hash::FxHashMap;
use skewer_framework::{Attr, Block, Builder, Op, TypeKind, Value, Values, match_op};
use skewer_upstream::ml_program::{Global, GlobalLoad, GlobalLoadConst, GlobalStore};
use skewer_upstream::{arith, bufferization, memref};

use super::{cast, empty};
use crate::Result;
use crate::size::{self, Size};
use crate::support::{Names, blocks_of, boolean, choose, when};

/// What stands for a global.
enum Home<'ir> {
    Constant(Attr<'ir>),
    /// A memref of no dimensions.
    Scalar,
    /// A tensor whose sizes change. The global holds a memref, once the one with this name says so.
    Resizable(String, Option<Attr<'ir>>),
}

/// The `initial_value` of the `memref.global` for `global`: none if it is defined elsewhere.
pub fn initial_value<'ir>(global: &Global<'ir>) -> Result<Option<Attr<'ir>>> {
    let Some(value) = global.value else { return Ok(Some(global.op.context().unit_attr())) };
    let has_elements = value.as_splat().is_some() || value.raw_elements().is_some() || value.elements().is_some();
    if !has_elements && value.words().is_none() {
        return Ok(None);
    }
    let (given, stated) = (size::shape(value.ty()), size::shape(global.ty));
    let fits = given.len() == stated.len()
        && given.iter().zip(&stated).all(|(given, stated)| stated.is_none() || given == stated);
    if !fits || value.ty().element() != global.ty.element() || value.ty().kind() != global.ty.kind() {
        return Err(global.op.error(format!("has a value of type '{}', and not '{}'", value.ty(), global.ty)));
    }
    Ok(Some(value))
}

pub fn rewrite<'ir>(root: Op<'ir>, b: &mut Builder<'ir>) -> Result {
    let globals: Vec<Global<'ir>> = blocks_of(root).flat_map(Block::ops).filter_map(Op::cast).collect();
    if globals.is_empty() {
        return Ok(());
    }
    let (mut names, mut homes, mut accesses) = (Names::of(root), FxHashMap::default(), Vec::new());
    for global in globals {
        if let Some(home) = find_home(b.before(global.op), &global, &mut names)? {
            homes.insert(global.sym_name, home);
            b.erase(global.op);
        }
    }
    root.walk(&mut |op| {
        accesses.extend(match_op!(op {
            GlobalLoad as load => Some((op, load.global.0)),
            GlobalLoadConst as load => Some((op, load.global.0)),
            GlobalStore as store => Some((op, store.global.0)),
            else => None,
        }));
    });
    for (op, name) in accesses {
        let Some(home) = homes.get(name) else { continue };
        match op.operands().next() {
            Some(value) => store(b.before(op), name, home, value),
            None => {
                let value = load(b.before(op), name, home, op.result(0));
                b.replace_uses(op.result(0), value);
            }
        }
        b.erase(op);
    }
    Ok(())
}

fn find_home<'ir>(b: &mut Builder<'ir>, global: &Global<'ir>, names: &mut Names) -> Result<Option<Home<'ir>>> {
    let (ty, name, visibility) = (global.ty, global.sym_name, global.sym_visibility);
    let (initial, unset) = (initial_value(global)?, b.context().unit_attr());
    let value = initial.filter(|&value| value != unset);
    let is_tensor =
        ty.kind() == TypeKind::Tensor && ty.shape().is_some() && !ty.is_sparse() && ty.element().is_memref_element();
    if !is_tensor && ty.bits().is_none() {
        return Err(global
            .op
            .error(format!("has the type '{ty}', but must be a number or a dense tensor of known rank")));
    }
    let is_resizable = size::shape(ty).contains(&None);
    if let Some(value) = value.filter(|_| !global.is_mutable && (visibility == Some("private") || is_resizable)) {
        return Ok(Some(Home::Constant(value)));
    }
    if !is_tensor {
        let initial = value.map(|value| ty.tensor(&[]).dense_attr(&[value])).or(initial);
        memref::global(b, name, visibility, ty.memref(&[]), initial, !global.is_mutable, None);
        return Ok(Some(Home::Scalar));
    }
    if !is_resizable {
        return Ok(None);
    }
    if initial.is_none() {
        return Err(global.op.error("is defined elsewhere, so its sizes must be known"));
    }
    let (flag, bit) = (names.fresh("is_set"), b.context().int(1));
    memref::global(
        b,
        &flag,
        Some("private"),
        bit.memref(&[]),
        Some(bit.tensor(&[]).dense_attr(&[bit.int_attr(0)])),
        false,
        None,
    );
    memref::global(
        b,
        name,
        Some("private"),
        ty.element().memref(&size::shape(ty)).memref(&[]),
        Some(unset),
        false,
        None,
    );
    Ok(Some(Home::Resizable(flag, value)))
}

/// The memref of no dimensions that is the global `name`, and what it holds.
fn read<'ir>(b: &mut Builder<'ir>, name: &str, ty: skewer_framework::Type<'ir>) -> (Value<'ir>, Value<'ir>) {
    let place = memref::get_global(b, name, ty.memref(&[]));
    (place, memref::load(b, place, &[]))
}

fn load<'ir>(b: &mut Builder<'ir>, name: &str, home: &Home<'ir>, result: Value<'ir>) -> Value<'ir> {
    let (ty, shape) = (result.ty(), size::shape(result.ty()));
    let constant = |b: &mut Builder<'ir>, value| {
        let constant = arith::constant(b, value);
        cast(b, constant, ty)
    };
    match home {
        Home::Constant(value) => constant(b, *value),
        Home::Scalar => read(b, name, ty).1,
        Home::Resizable(flag, initial) => {
            let is_set = read(b, flag, b.context().int(1)).1;
            choose(b, is_set, &[ty], |b, is_set| {
                Values::from_slice(&[match initial {
                    _ if is_set => {
                        let buffer = read(b, name, ty.element().memref(&shape)).1;
                        bufferization::to_tensor(b, buffer, false, false, ty)
                    }
                    Some(value) => constant(b, *value),
                    None => empty(b, ty, &vec![Size::Known(0); shape.len()]),
                }])
            })[0]
        }
    }
}

fn store<'ir>(b: &mut Builder<'ir>, name: &str, home: &Home<'ir>, mut value: Value<'ir>) {
    if let Home::Resizable(flag, _) = home {
        let ty = value.ty().element().memref(&size::shape(value.ty()));
        value = bufferization::to_buffer(b, value, false, ty);
        let (flag, is_set) = read(b, flag, b.context().int(1));
        when(b, is_set, |b| {
            let old = read(b, name, ty).1;
            memref::dealloc(b, old);
        });
        let yes = boolean(b, true);
        memref::store(b, yes, flag, &[]);
    }
    let place = memref::get_global(b, name, value.ty().memref(&[]));
    memref::store(b, value, place, &[]);
}
