//! Vectors and aggregates, part by part.

use skewer_framework::{Op, Type, TypeKind};

use super::fact::{Fact, MOST_PARTS, lane_count};
use crate::program::PartOp;

pub fn evaluate<'ir>(part: &PartOp, op: Op<'ir>, inputs: &[Fact<'ir>]) -> Option<Fact<'ir>> {
    let ty = op.result(0).ty();
    match part {
        PartOp::ExtractLane => {
            let place = || lane_at(op.operand(0).ty(), &inputs[1..]);
            match &inputs[0] {
                Fact::Constant(whole) => {
                    Some(Fact::of(whole.as_splat().or_else(|| whole.elements()?.get(place()?).copied())?, ty))
                }
                Fact::Parts(lanes) => lanes.get(place()?).cloned(),
                _ => None,
            }
        }
        PartOp::InsertLane => {
            Some(vector(ty, with_part(&inputs[0], lane_at(ty, &inputs[2..])?, |_| inputs[1].clone())))
        }
        PartOp::FromLanes => Some(vector(ty, inputs.to_vec())),
        PartOp::Shuffle { left, picks } => {
            let sides = [inputs[0].parts(), inputs[1].parts()];
            let lane = |&pick: &i64| {
                let (side, index) = if pick < *left { (0, pick) } else { (1, pick - left) };
                usize::try_from(index).ok().and_then(|index| sides[side].get(index).cloned()).unwrap_or(Fact::Unknown)
            };
            Some(vector(ty, picks.iter().map(lane).collect()))
        }
        PartOp::ExtractField(path) => {
            path.iter().try_fold(inputs[0].clone(), |whole, &index| whole.parts().get(index as usize).cloned())
        }
        PartOp::InsertField(path) => Some(with_field(&inputs[0], path, &inputs[1])),
        PartOp::FromFields => Some(Fact::of_parts(inputs.to_vec())),
    }
}

/// The row-major number of the lane at `coordinates`, if they are known and there is such a lane.
fn lane_at(vector: Type<'_>, coordinates: &[Fact<'_>]) -> Option<usize> {
    let sizes = vector.shape().filter(|sizes| sizes.len() == coordinates.len())?;
    sizes.into_iter().zip(coordinates).try_fold(0usize, |lane, (size, coordinate)| {
        let (size, coordinate) = (size?, coordinate.interval().as_point()?);
        (0..size).contains(&coordinate).then(|| lane.checked_mul(size as usize)?.checked_add(coordinate as usize))?
    })
}

fn vector<'ir>(ty: Type<'ir>, lanes: Vec<Fact<'ir>>) -> Fact<'ir> {
    let element = ty.element();
    let is_whole = lane_count(ty) == Some(lanes.len()) && ty.kind() == TypeKind::Vector && element.bits().is_some();
    let constants = is_whole.then(|| lanes.iter().map(|lane| lane.to_attr(element)).collect::<Option<Vec<_>>>());
    constants.flatten().map_or_else(|| Fact::of_parts(lanes), |lanes| Fact::Constant(ty.dense_attr(&lanes)))
}

fn with_part<'ir>(whole: &Fact<'ir>, index: usize, change: impl FnOnce(&Fact<'ir>) -> Fact<'ir>) -> Vec<Fact<'ir>> {
    let mut parts = whole.parts();
    if index < MOST_PARTS {
        parts.resize(parts.len().max(index + 1), Fact::Unknown);
        parts[index] = change(&parts[index]);
    }
    parts
}

fn with_field<'ir>(whole: &Fact<'ir>, path: &[i64], field: &Fact<'ir>) -> Fact<'ir> {
    match path.split_first() {
        Some((&index, rest)) => Fact::of_parts(with_part(whole, index as usize, |old| with_field(old, rest, field))),
        None => field.clone(),
    }
}
