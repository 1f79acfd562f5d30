//! Lays out a constant, while compiling, in the order in which a kernel's tiles read it.

use skewer_framework::Attr;

use super::body::Access;
use super::plan::Tiling;
use super::polynomial::{Polynomial, Var, linearize};
use super::stage::{Role, Stage, counter};
use super::{Graph, bytes_of};

/// A packed constant has at most so many times the elements of the original.
const MOST_GROWTH: f64 = 1.5;

/// One loop over a constant, in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Axis {
    extent: i64,
    stride: i64,
}

/// The packed order is: the outer loops, the tiles along the lanes, the reduction's loops, and the lanes of one tile.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Packing<'ir> {
    constant: Attr<'ir>,
    offset: i64,
    outer: Vec<Axis>,
    lane: Axis,
    reduced: Vec<Axis>,
    width: i64,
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

/// The offset of each iteration of `axes`, in order.
fn offsets(axes: &[Axis]) -> Vec<i64> {
    let within = |outer: Vec<i64>, &Axis { extent, stride }: &Axis| {
        outer.into_iter().flat_map(|start| (0..extent).map(move |place| start + place * stride)).collect()
    };
    axes.iter().fold(vec![0], within)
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
        let packing = Self {
            constant: graph.tensors[load.tensor].constant?,
            offset: address.constant_term(),
            outer: outer.iter().map(axis).collect::<Option<_>>()?,
            lane: axis(&lane)?,
            reduced: reduced.iter().map(axis).collect::<Option<_>>()?,
            width,
        };
        let of_loop = |&place: &usize| (counter(place), stage.loops[place].extent.clone());
        let mut subscripts: Vec<(Polynomial, Polynomial)> = outer.iter().map(of_loop).collect();
        subscripts.push((Var::Tile.into(), packing.tiles().into()));
        subscripts.extend(reduced.iter().map(of_loop));
        subscripts.push((&counter(lane) - &Var::TileStart.into(), width.into()));
        Some((packing, linearize(subscripts.iter().map(|(subscript, extent)| (subscript, extent)))))
    }

    fn tiles(&self) -> i64 {
        (self.lane.extent + self.width - 1) / self.width
    }

    /// `None` if the constant's elements are not at hand.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        let ty = self.constant.ty();
        let size = bytes_of(ty.element()) as usize;
        let count: i64 = ty.shape()?.into_iter().product::<Option<_>>()?;
        let source = self.constant.raw_elements().filter(|raw| raw.len() == count as usize * size)?;
        let (outer, reduced, width) = (offsets(&self.outer), offsets(&self.reduced), self.width as usize);
        let mut packed = Vec::with_capacity(outer.len() * self.tiles() as usize * reduced.len() * width * size);
        let (run, runs) = if self.lane.stride == 1 { (width * size, 1) } else { (size, self.width) };
        for outer in outer {
            for tile in 0..self.tiles() {
                // The last tile steps back until it ends with the loop.
                let first =
                    self.offset + outer + (tile * self.width).min(self.lane.extent - self.width) * self.lane.stride;
                for step in &reduced {
                    for lane in 0..runs {
                        packed.extend_from_slice(
                            &source[(first + step + lane * self.lane.stride) as usize * size..][..run],
                        );
                    }
                }
            }
        }
        Some(packed)
    }
}
