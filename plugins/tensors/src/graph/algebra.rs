//! Cheaper ways to compute the same, or what the flags allow for it.

use skewer_framework::{Attr, AttrValue, FastMath, Type};

use super::Settings;
use super::body::{Body, Kind, Node, NodeId, Operation};
use super::polynomial::Var;
use super::stage::Stage;

/// Powers up to this are written as products.
const HIGHEST_POWER: i64 = 16;

pub fn allows(operation: &Operation<'_>, flag: FastMath, settings: &Settings) -> bool {
    let own = operation.attributes.iter().find(|(name, _)| *name == "fastmath");
    settings.relaxed || own.and_then(|(_, flags)| FastMath::from_attr(*flags)).is_some_and(|flags| flags.contains(flag))
}

/// Whether the reduction's step combines the accumulator with a term, by an op that may take the terms in any order.
pub fn is_fold(stage: &Stage<'_>, settings: &Settings) -> bool {
    let nodes = &stage.body.nodes;
    let Some(operation) = stage.reduction().and_then(|[.., step]| nodes[step].as_operation()) else { return false };
    let is_accumulator = |&id: &NodeId| nodes[id].kind == Kind::Accumulator;
    let is_associative = match operation.name.strip_prefix("arith.").unwrap_or_default() {
        "addi" | "xori" | "muli" | "andi" | "ori" | "minsi" | "maxsi" | "minui" | "maxui" => true,
        "minimumf" | "maximumf" => true,
        "addf" | "mulf" => allows(operation, FastMath::REASSOC, settings),
        _ => false,
    };
    is_associative
        && operation.operands.iter().any(is_accumulator)
        && nodes.iter().flat_map(Node::operands).filter(is_accumulator).count() == 1
}

/// The term that leaves a fold unchanged. `None` if any term does that it has already taken.
pub fn identity<'ir>(fold: &Operation<'ir>, ty: Type<'ir>) -> Option<Attr<'ir>> {
    match fold.name {
        "arith.addi" | "arith.xori" => Some(ty.int_attr(0)),
        "arith.muli" => Some(ty.int_attr(1)),
        "arith.addf" => Some(ty.float_attr(-0.0)),
        "arith.mulf" => Some(ty.float_attr(1.0)),
        _ => None,
    }
}

/// Whether it is a float that is computed with as it is, and not in a wider one.
fn is_native(ty: Type<'_>) -> bool {
    ty == ty.context().f32() || ty == ty.context().f64()
}

pub fn simplify(stage: &mut Stage<'_>, settings: &Settings) {
    stage.edit(|body, node| expand_power(body, node, settings));
    stage.drop_single_loops();
    // A divisor that serves many dividends is inverted once.
    let varies = |body: &Body<'_>, id: NodeId| {
        let is_needed = body.needed_by(id, true);
        let nodes = body.nodes.iter().zip(is_needed).filter(|(_, is_needed)| *is_needed);
        let vars = nodes.flat_map(|(node, _)| node.polynomials()).flat_map(|it| it.vars());
        vars.fold(0u64, |set, var| if let Var::Loop(place) = var { set | 1 << place } else { set })
    };
    stage.edit(|body, node| {
        let division = node.as_operation().filter(|it| it.name == "arith.divf" && allows(it, FastMath::ARCP, settings));
        let Some(&[dividend, divisor]) = division.filter(|_| is_native(node.ty)).map(|it| &it.operands[..]) else {
            return body.add(node);
        };
        if varies(body, dividend) & !varies(body, divisor) == 0 {
            return body.add(node);
        }
        let one = body.add(Node { kind: Kind::Constant(node.ty.float_attr(1.0)), ty: node.ty });
        let reciprocal = body.operation("arith.divf", &[one, divisor], node.ty);
        body.operation("arith.mulf", &[dividend, reciprocal], node.ty)
    });
}

/// Writes a small constant power as products: for `math.fpowi`, those that its lowering would form, from the lowest bit up.
fn expand_power<'ir>(body: &mut Body<'ir>, node: Node<'ir>, settings: &Settings) -> NodeId {
    let exponent = |power: &Operation<'ir>| {
        let Node { kind: Kind::Constant(number), ty } = &body.nodes[*power.operands.get(1)?] else { return None };
        match power.name {
            "math.fpowi" if ty.bits() != Some(1) => number.as_int(),
            "math.powf" if allows(power, FastMath::AFN, settings) => {
                number.as_float().filter(|it| it.fract() == 0.0).map(|it| it as i64)
            }
            _ => None,
        }
    };
    let Some(power) = node.as_operation().filter(|_| is_native(node.ty)) else { return body.add(node) };
    let Some(exponent @ 1..=HIGHEST_POWER) = exponent(power) else { return body.add(node) };
    let (mut square, mut product) = (power.operands[0], None);
    for bit in 0..=exponent.ilog2() {
        if exponent >> bit & 1 == 1 {
            product = Some(product.map_or(square, |so_far| body.operation("arith.mulf", &[so_far, square], node.ty)));
        }
        square = body.operation("arith.mulf", &[square, square], node.ty);
    }
    product.unwrap_or(square)
}
