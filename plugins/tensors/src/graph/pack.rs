//! Decides which loads can read a constant that is laid out, while compiling, in the order in which their tiles read it.
//!
//! `gather` has that order, and makes the copy.

use skewer_framework::Attr;

use super::body::Access;
use super::gather::{Axis, Gather, Words};
use super::plan::Tiling;
use super::polynomial::{Polynomial, Var, linearize};
use super::stage::{Role, Stage, counter};
use super::{Graph, Origin, bytes_of};

/// A packed constant has at most so many times the elements of the original.
const MOST_GROWTH: f64 = 1.5;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Packing<'ir> {
    pub constant: Attr<'ir>,
    pub gather: Gather,
}

/// Has the words that `dot` makes of a constant count as a constant too. They are stored in row-major order, for any load
/// that does not pack them.
pub fn note_constant_words(graph: &mut Graph<'_>) {
    for id in 0..graph.tensors.len() {
        let Some(op) = graph.tensors[id].time.map(|time| graph.ops[time]) else { continue };
        let Some(words) = op.attr(Words::ATTRIBUTE).and_then(|it| Words::from_numbers(&it.as_ints()?)) else {
            continue;
        };
        let Some(&input) = graph.ids.get(&op.operand(0)) else { continue };
        let narrow =
            &graph.tensors[if let Origin::Reshaped(source) = graph.tensors[input].origin { source } else { input }];
        if let Some(constant) = narrow.constant.filter(|_| matches!(narrow.origin, Origin::Outside)) {
            let tensor = &mut graph.tensors[id];
            (tensor.constant, tensor.words, tensor.is_flat) = (Some(constant), Some(words), true);
        }
    }
}

/// Whether `load` reads a constant, within its bounds, at places that are all known.
pub fn is_possible<'ir>(stage: &Stage<'ir>, load: &Access, graph: &Graph<'ir>) -> bool {
    let (tensor, address) = (&graph.tensors[load.tensor], load.address());
    let extent = |var| if let Var::Loop(place) = var { stage.loops[place].extent.known() } else { None };
    let Some(reads) = address.vars().map(|var| extent(var).map(|extent| extent as f64)).product::<Option<f64>>() else {
        return false;
    };
    tensor.constant.is_some()
        && reads <= MOST_GROWTH * tensor.count().guess()
        && stage.lies_below(address, &tensor.count())
}

impl<'ir> Packing<'ir> {
    /// The packing for a load for which one is possible, and the load's address in it.
    pub fn of(stage: &Stage<'ir>, load: &Access, tiling: &Tiling, graph: &Graph<'ir>) -> Option<(Self, Polynomial)> {
        let (address, lane, width) = (load.address(), tiling.lane?, tiling.width());
        let axis = |&place: &usize| {
            Some(Axis { extent: stage.loops[place].extent.known()?, stride: address.slope(Var::Loop(place)).known()? })
        };
        let used = (0..stage.loops.len()).filter(|&place| place != lane && address.uses(Var::Loop(place)));
        let (reduced, outer): (Vec<usize>, Vec<usize>) =
            used.partition(|&place| stage.loops[place].role == Role::Reduction);
        let tensor = &graph.tensors[load.tensor];
        let gather = Gather {
            element_bytes: bytes_of(tensor.element()) as usize,
            words: tensor.words,
            offset: address.constant_term(),
            outer: outer.iter().map(axis).collect::<Option<_>>()?,
            lane: axis(&lane)?,
            reduced: reduced.iter().map(axis).collect::<Option<_>>()?,
            width,
        };
        let of_loop = |&place: &usize| (counter(place), stage.loops[place].extent.clone());
        let mut subscripts: Vec<(Polynomial, Polynomial)> = outer.iter().map(of_loop).collect();
        subscripts.push((Var::Tile.into(), gather.tiles().into()));
        subscripts.extend(reduced.iter().map(of_loop));
        subscripts.push((&counter(lane) - &Var::TileStart.into(), width.into()));
        let address = linearize(subscripts.iter().map(|(subscript, extent)| (subscript, extent)));
        Some((Self { constant: tensor.constant?, gather }, address))
    }

    /// The constant's elements, if they are at hand.
    pub fn source(&self) -> Option<Vec<u8>> {
        let ty = self.constant.ty();
        let count: i64 = ty.shape()?.into_iter().product::<Option<_>>()?;
        self.constant.raw_elements().filter(|raw| raw.len() as i64 == count * bytes_of(ty.element()))
    }
}
