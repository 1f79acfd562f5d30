//! The dialect's structural rules. Whether a schedule is legal is for the loop optimiser to check.

use skewer_framework::{AffineMap, Attr, Op, Region, Value, Verify};

use crate::{
    Apply, Band, Branches, Group, Load, Nest, Node, NodeKind, Statement, Store, Temporary, Tile, Tiling, Vectorize,
    Versions, When, Yield,
};

fn require(holds: bool, message: &str) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| message.to_owned())
}

fn ops_of<'ir>(region: Region<'ir>) -> Result<Vec<Op<'ir>>, String> {
    require(
        region.blocks().count() <= 1 && region.blocks().all(|block| block.argument_count() == 0),
        "takes regions of one block with no arguments",
    )?;
    Ok(region.blocks().flat_map(|block| block.ops()).collect())
}

fn verify_child(region: Region<'_>) -> Result<(), String> {
    let is_node = |op: &Op<'_>| {
        op.is::<Band>()
            || op.is::<Tile>()
            || op.is::<Vectorize>()
            || op.is::<Branches>()
            || op.is::<Node>()
            || op.is::<Versions>()
            || op.is::<When>()
            || op.is::<Group>()
    };
    let ops = ops_of(region)?;
    require(ops.len() <= 1 && ops.iter().all(is_node), "takes at most one schedule node as its child")
}

fn verify_members(members: &[Attr<'_>]) -> Result<(), String> {
    require(
        !members.is_empty() && members.iter().all(|member| member.as_str().is_some()),
        "needs one or more members, each a string",
    )
}

/// Checks that `map` takes the coordinates and parameters that are in scope at `op`.
fn verify_inputs(op: Op<'_>, map: AffineMap<'_>, in_statement: bool) -> Result<(), String> {
    let nest = op.ancestors().find_map(Op::cast::<Nest>).ok_or("must be in a nest")?;
    let statement = op.ancestors().find_map(Op::cast::<Statement>);
    require(
        statement.is_some() == in_statement,
        if in_statement { "must be in a statement" } else { "must not be in a statement" },
    )?;
    let depth = statement.map_or(0, |statement| statement.position.len().saturating_sub(1));
    let fits = map.dimension_count() == depth && map.input_count() == depth + nest.parameters.len();
    require(fits, &format!("needs a map of {depth} dimensions and {} symbols", nest.parameters.len()))
}

fn verify_rank(array: Value<'_>, map: AffineMap<'_>) -> Result<(), String> {
    let rank = array.ty().as_memref().ok_or("needs a ranked memref with a strided layout")?.sizes.len();
    require(map.results().len() == rank, &format!("needs a map of {rank} results"))
}

impl Verify for Nest<'_> {
    fn verify(&self) -> Result<(), String> {
        verify_child(self.schedule)?;
        let (statements, original) = (ops_of(self.statements)?, ops_of(self.original)?);
        let allowed = |op: &Op<'_>| op.is::<Temporary>() || op.is::<Statement>() || op.is::<Yield>();
        require(statements.iter().all(allowed), "holds only temporaries and statements in its first region")?;
        let (Some(cells), Some(values)) =
            (statements.last().and_then(|op| op.cast::<Yield>()), original.last().and_then(|op| op.cast::<Yield>()))
        else {
            return Err("needs a 'poly.yield' after its statements and after its original".into());
        };
        let types = || self.results.iter().map(|result| result.ty());
        let holds_cells = cells.values.iter().all(|cell| cell.producer::<Temporary>().is_some());
        require(
            holds_cells && cells.values.iter().map(|cell| cell.ty()).eq(types().map(|ty| ty.memref(&[]))),
            "must yield one temporary of rank 0 for each result",
        )?;
        require(values.values.iter().map(|value| value.ty()).eq(types()), "must yield its results from its original")
    }
}

impl Verify for Yield<'_> {
    fn verify(&self) -> Result<(), String> {
        require(self.op.parent().is_some_and(Op::is::<Nest>), "must be directly in a nest")
    }
}

impl Verify for Temporary<'_> {
    fn verify(&self) -> Result<(), String> {
        verify_rank(self.array, self.extents)?;
        verify_inputs(self.op, self.extents, false)
    }
}

impl Verify for Statement<'_> {
    fn verify(&self) -> Result<(), String> {
        ops_of(self.body)?;
        require(self.op.parent().is_some_and(Op::is::<Nest>), "must be directly in a nest")?;
        let domain: skewer_polyhedral::Set =
            self.domain.parse().map_err(|error| format!("has a bad domain: {error}"))?;
        let space = domain.space();
        require(
            space.is_set() && space.range.as_ref().is_some_and(|tuple| tuple.name().is_some()),
            "needs a domain with a named tuple",
        )?;
        require(self.position.len() == space.n_out() + 1, "needs one more position than its domain has dimensions")
    }
}

impl Verify for Load<'_> {
    fn verify(&self) -> Result<(), String> {
        verify_rank(self.array, self.subscripts)?;
        verify_inputs(self.op, self.subscripts, true)
    }
}

impl Verify for Store<'_> {
    fn verify(&self) -> Result<(), String> {
        verify_rank(self.array, self.subscripts)?;
        verify_inputs(self.op, self.subscripts, true)
    }
}

impl Verify for Apply<'_> {
    fn verify(&self) -> Result<(), String> {
        require(self.function.results().len() == 1, "needs a map of one result")?;
        verify_inputs(self.op, self.function, true)
    }
}

impl Verify for Band<'_> {
    fn verify(&self) -> Result<(), String> {
        verify_members(&self.members)?;
        let lengths = [
            self.coincident.as_ref().map(Vec::len),
            self.loop_types.as_ref().map(Vec::len),
            self.isolated_loop_types.as_ref().map(Vec::len),
        ];
        require(
            lengths.into_iter().flatten().all(|length| length == self.members.len()),
            "needs one entry for each member in its attributes",
        )?;
        verify_child(self.child)
    }
}

impl Verify for Tile<'_> {
    fn verify(&self) -> Result<(), String> {
        verify_members(&self.members)?;
        let (sizes, count) = (&self.sizes, self.members.len());
        require(
            sizes.len() == count && sizes.iter().all(|size| (0..=1 << 30).contains(size)),
            "needs one size from 0 to 2^30 for each member",
        )?;
        let fits = |list: &Option<Vec<i64>>, least: i64, most: i64| {
            list.as_ref().is_none_or(|list| list.len() == count && list.iter().all(|it| (least..=most).contains(it)))
        };
        require(fits(&self.grains, 1, 1 << 20), "needs one grain from 1 to 2^20 for each member")?;
        let mut pairs = sizes.iter().zip(self.grains.iter().flatten());
        require(pairs.all(|(size, grain)| size % grain == 0), "needs sizes that are multiples of their grains")?;
        require(fits(&self.in_place, 0, 1), "needs a 0 or a 1 for each member in 'in_place'")?;
        let has_grid = !matches!(self.tiling, Tiling::Reduction | Tiling::Registers);
        require(has_grid || self.grains.is_none(), "takes no 'grains' for a reduction or for registers")?;
        match self.tiling {
            Tiling::Serial => Ok(()),
            Tiling::Parallel => require(
                (1..=count).contains(&(self.parallel.unwrap_or(1) as usize)),
                "needs from one to all of its members to be parallel",
            ),
            Tiling::Reduction => require(sizes[..] == [0], "needs one member, of size 0, for a reduction"),
            Tiling::Wavefront => {
                require(count >= 2 && sizes[0] > 0 && sizes[1] > 0, "needs two members with sizes for a wavefront")
            }
            Tiling::Registers => {
                let fits = sizes[..count - 1]
                    .iter()
                    .try_fold(1, |volume, &size| Some(volume * size).filter(|volume| (1..=1024).contains(volume)));
                require(
                    count >= 2 && fits.is_some() && sizes[count - 1] == 0,
                    "needs sizes whose product is from 1 to 1024, and then a 0, for registers",
                )
            }
        }?;
        verify_child(self.child)
    }
}

impl Verify for Vectorize<'_> {
    fn verify(&self) -> Result<(), String> {
        require(self.lanes.is_power_of_two() && self.lanes <= 64, "needs a power of two, up to 64, as its lanes")?;
        let band = ops_of(self.child)?.first().and_then(|op| op.cast::<Band>());
        require(band.is_some_and(|band| band.members.len() == 1), "needs a band of one member as its child")?;
        verify_child(self.child)
    }
}

fn verify_filters(filters: Region<'_>) -> Result<(), String> {
    let is_filter = |op: &Op<'_>| op.cast::<Node>().is_some_and(|node| node.kind == NodeKind::Filter);
    require(ops_of(filters)?.iter().all(is_filter), "holds only filters")
}

impl Verify for Branches<'_> {
    fn verify(&self) -> Result<(), String> {
        verify_filters(self.filters)
    }
}

impl Verify for Versions<'_> {
    fn verify(&self) -> Result<(), String> {
        require(!self.op.ancestors().any(Op::is::<Versions>), "must not be inside another")?;
        require(!ops_of(self.filters)?.is_empty(), "needs a filter")?;
        verify_filters(self.filters)
    }
}

impl Verify for When<'_> {
    fn verify(&self) -> Result<(), String> {
        require(self.condition.ty() == self.op.context().int(1), "needs an i1 as its condition")?;
        require(self.op.parent().is_some_and(Op::is::<Nest>), "must be the root of a schedule")?;
        verify_child(self.child)
    }
}

impl Verify for Group<'_> {
    fn verify(&self) -> Result<(), String> {
        let names_two = |names: &Vec<Attr<'_>>| names.len() == 2 && names.iter().all(|name| name.as_str().is_some());
        require(self.obstacle.as_ref().is_none_or(names_two), "needs two names as its obstacle")?;
        verify_child(self.child)
    }
}

impl Verify for Node<'_> {
    fn verify(&self) -> Result<(), String> {
        verify_child(self.child)
    }
}
