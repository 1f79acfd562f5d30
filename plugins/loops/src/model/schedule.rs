//! A schedule tree with tiling and vector annotations, and its form as `poly` ops.

use skewer_framework::{Attr, Builder, Failed, Op, Region, Value, match_op};
use skewer_poly::{self as poly, NodeKind, Order, Parallelism, Tiling};
use skewer_polyhedral::{Band, Branch, LoopType, Member, Node, Set, Space, UnionPwAff, UnionSet};

/// Starts the name of a mark that stands for an annotation; its index follows.
const ANNOTATED: &str = "\0";
const LOOP_TYPES: [(&str, LoopType); 4] = [
    ("default", LoopType::Default),
    ("atomic", LoopType::Atomic),
    ("separate", LoopType::Separate),
    ("unroll", LoopType::Unroll),
];

/// The engine knows nothing of annotations: each is a mark in `root`, which it passes through to the loops.
#[derive(Clone, Default)]
pub struct Schedule<'ir> {
    pub root: Node,
    pub annotations: Vec<Annotation<'ir>>,
    /// Where this is false, the nest's original runs.
    pub condition: Option<Value<'ir>>,
}

#[derive(Clone)]
pub enum Annotation<'ir> {
    Tile(Tile),
    Vectorize(u32),
    Group(Group),
    /// Stands above a sequence, of whose branches only the one with this number runs. The engine writes them all.
    Versions(Option<Value<'ir>>),
    /// Stands at the top of each of those branches.
    Version(Version),
}

/// See [`poly::Tile`].
#[derive(Clone)]
pub struct Tile {
    pub tiling: Tiling,
    pub members: Vec<Member>,
    pub sizes: Vec<i64>,
    pub parallel: usize,
    pub threshold: Option<u64>,
    pub grains: Vec<i64>,
    pub in_place: Vec<bool>,
}

impl Tile {
    pub fn new(tiling: Tiling, members: Vec<Member>, sizes: Vec<i64>) -> Self {
        let (grains, in_place) = (vec![1; sizes.len()], vec![false; sizes.len()]);
        Self { tiling, members, sizes, parallel: 1, threshold: None, grains, in_place }
    }
}

/// See [`poly::Group`].
#[derive(Clone, Debug)]
pub struct Group {
    pub statement: String,
    pub parallelism: Parallelism,
    pub obstacle: Option<[String; 2]>,
    pub transposed: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Version {
    /// The annotation that has the number which runs.
    pub choice: usize,
    pub number: usize,
    pub count: usize,
}

/// The versions below an [`Annotation::Versions`].
pub(super) fn branches_of(node: &Node) -> &[Branch] {
    let Node::Sequence(branches) = node else { unreachable!("versions stand in a sequence") };
    branches
}

/// The tree of statements with these spaces and positions.
pub fn original_order(statements: &[(Space, Vec<i64>)]) -> Node {
    fn level(mut statements: Vec<&(Space, Vec<i64>)>, depth: usize) -> Node {
        let key = |statement: &(Space, Vec<i64>)| (statement.1[depth], statement.0.n_out() > depth);
        statements.sort_by_key(|statement| key(statement));
        // Statements with one position are pieces of one original, so any order among them will do.
        let groups = statements.chunk_by(|first, second| key(first) == key(second) && key(first).1);
        let branches = groups.map(|group| {
            let filter = group.iter().map(|(space, _)| Set::universe(space.clone())).collect();
            let counter = |(space, _): &&(Space, Vec<i64>)| {
                (space.clone(), (0..=space.n_vars()).map(|column| (column == space.out_column(depth)).into()).collect())
            };
            let inner = || {
                Node::band(
                    Band::new(vec![Member::from_rows(group.iter().map(counter))]),
                    level(group.to_vec(), depth + 1),
                )
            };
            Branch { filter, node: if key(group[0]).1 { inner() } else { Node::Leaf } }
        });
        Schedule::sequence(branches.collect())
    }
    level(statements.iter().collect(), 0)
}

impl<'ir> Schedule<'ir> {
    pub fn plain(root: Node) -> Self {
        Self { root, ..Self::default() }
    }

    /// Puts `versions` under one choice. Also returns the index of the annotation that says which runs.
    pub fn versions(&mut self, chosen: Option<Value<'ir>>, versions: Vec<Branch>) -> (Node, usize) {
        let count = versions.len();
        let choice = self.annotations.len() + count;
        let mark = |(number, Branch { filter, node })| Branch {
            filter,
            node: self.annotate(Annotation::Version(Version { choice, number, count }), node),
        };
        let branches = versions.into_iter().enumerate().map(mark).collect();
        (self.annotate(Annotation::Versions(chosen), Node::Sequence(branches)), choice)
    }

    /// A sequence, unless there is nothing to order.
    pub fn sequence(mut branches: Vec<Branch>) -> Node {
        if branches.len() > 1 {
            Node::Sequence(branches)
        } else {
            branches.pop().map(|only| only.node).unwrap_or_default()
        }
    }

    pub fn annotate(&mut self, annotation: Annotation<'ir>, child: Node) -> Node {
        self.annotations.push(annotation);
        Node::mark(&format!("{ANNOTATED}{}", self.annotations.len() - 1), child)
    }

    pub fn annotation(&self, mark: &str) -> Option<&Annotation<'ir>> {
        self.annotations.get(mark.strip_prefix(ANNOTATED)?.parse::<usize>().ok()?)
    }

    pub fn read(region: Region<'ir>) -> Result<Self, Failed> {
        let mut schedule = Self::default();
        schedule.root = schedule.read_child(region)?;
        Ok(schedule)
    }

    fn read_filters(&mut self, region: Region<'ir>) -> Result<Vec<Branch>, Failed> {
        let filters = region.blocks().flat_map(|block| block.ops()).filter_map(Op::cast::<poly::Node>);
        let branch = |filter: poly::Node<'ir>| {
            Ok(Branch { filter: parse(filter.op, filter.text)?, node: self.read_child(filter.child)? })
        };
        filters.map(branch).collect()
    }

    fn read_child(&mut self, region: Region<'ir>) -> Result<Node, Failed> {
        let Some(op) = region.entry().and_then(|block| block.first()) else { return Ok(Node::Leaf) };
        if let Some(branches) = op.cast::<poly::Branches>() {
            let filters = self.read_filters(branches.filters)?;
            return Ok(if branches.order == Order::Set { Node::Set(filters) } else { Node::Sequence(filters) });
        }
        if let Some(versions) = op.cast::<poly::Versions>() {
            let filters = self.read_filters(versions.filters)?;
            return Ok(self.versions(Some(versions.number), filters).0);
        }
        let child = self.read_child(op.region(0))?;
        Ok(match_op!(op {
            poly::Band as band => Node::band(read_band(&band)?, child),
            poly::Vectorize as vectorize => {
                let mut child = child;
                if let Node::Band(band, _) = &mut child {
                    band.members[0].coincident = true;
                }
                self.annotate(Annotation::Vectorize(vectorize.lanes), child)
            },
            poly::Tile as tile => self.annotate(Annotation::Tile(read_tile(tile)?), child),
            poly::Group as group => self.annotate(Annotation::Group(read_group(&group)), child),
            poly::When as when => {
                self.condition = Some(when.condition);
                child
            },
            poly::Node as node => match node.kind {
                NodeKind::Filter => Node::Filter(parse(op, node.text)?, child.into()),
                // Nothing checks a context, and it could only simplify the loops.
                NodeKind::Context => child,
                NodeKind::Extension => return Err(op.error("would run instances that the nest does not have")),
                NodeKind::Mark => Node::mark(node.text.trim_start_matches(ANNOTATED), child),
            },
            else => return Err(op.error("is no schedule node")),
        }))
    }

    /// Replaces what `region` holds.
    pub fn write(&self, region: Region<'ir>, b: &mut Builder<'ir>) {
        region.blocks().for_each(|block| b.erase_block(block));
        let region = match self.condition {
            Some(condition) => b.build_block(region, &[], |b, _| poly::when(b, condition).child),
            None => region,
        };
        self.write_child(&self.root, region, b);
    }

    fn write_child(&self, node: &Node, region: Region<'ir>, b: &mut Builder<'ir>) {
        if !matches!(node, Node::Leaf) {
            b.build_block(region, &[], |b, _| self.write_node(node, b));
        }
    }

    fn write_node(&self, node: &Node, b: &mut Builder<'ir>) {
        let (region, child) = match node {
            Node::Leaf => return,
            Node::Sequence(branches) | Node::Set(branches) => {
                let order = if matches!(node, Node::Set(_)) { Order::Set } else { Order::Sequence };
                return self.write_filters(branches, poly::branches(b, order).filters, b);
            }
            Node::Band(band, child) => (write_band(band, b), child),
            Node::Filter(set, child) => (poly::node(b, NodeKind::Filter, &set.to_string()).child, child),
            Node::Context(set, child) => (poly::node(b, NodeKind::Context, &set.to_string()).child, child),
            Node::Extension(map, child) => (poly::node(b, NodeKind::Extension, &map.to_string()).child, child),
            Node::Mark(name, child) => match self.annotation(name) {
                None => (poly::node(b, NodeKind::Mark, name).child, child),
                Some(Annotation::Vectorize(lanes)) => (poly::vectorize(b, *lanes).child, child),
                Some(Annotation::Tile(tile)) => (write_tile(tile, b), child),
                Some(Annotation::Group(group)) => (write_group(group, b), child),
                Some(Annotation::Version(_)) => return self.write_node(child, b),
                Some(Annotation::Versions(number)) => {
                    let filters = poly::versions(b, number.expect("the choice has been written")).filters;
                    return self.write_filters(branches_of(child), filters, b);
                }
            },
        };
        self.write_child(child, region, b);
    }

    fn write_filters(&self, branches: &[Branch], region: Region<'ir>, b: &mut Builder<'ir>) {
        b.build_block(region, &[], |b, _| {
            for Branch { filter, node } in branches {
                self.write_child(node, poly::node(b, NodeKind::Filter, &UnionSet::to_string(filter)).child, b);
            }
        });
    }
}

fn read_tile(op: poly::Tile<'_>) -> Result<Tile, Failed> {
    let plain = Tile::new(op.tiling, read_members(op.op, &op.members)?, op.sizes);
    Ok(Tile {
        parallel: op.parallel.unwrap_or(1) as usize,
        threshold: op.threshold,
        grains: op.grains.unwrap_or(plain.grains),
        in_place: op.in_place.map_or(plain.in_place, |flags| flags.iter().map(|&flag| flag != 0).collect()),
        ..plain
    })
}

fn write_tile<'ir>(tile: &Tile, b: &mut Builder<'ir>) -> Region<'ir> {
    let members = write_members(&tile.members, b);
    let parallel = (tile.tiling == Tiling::Parallel && tile.parallel > 1).then_some(tile.parallel as u32);
    let grains = tile.grains.iter().any(|&grain| grain > 1).then(|| tile.grains.clone());
    let in_place = tile.in_place.contains(&true).then(|| tile.in_place.iter().map(|&flag| flag.into()).collect());
    poly::tile(b, tile.tiling, members, tile.sizes.clone(), parallel, tile.threshold, grains, in_place).child
}

fn read_group(op: &poly::Group<'_>) -> Group {
    let names = |names: &Vec<Attr<'_>>| [0, 1].map(|end| names[end].as_str().unwrap_or_default().to_owned());
    Group {
        statement: op.statement.into(),
        parallelism: op.parallelism,
        obstacle: op.obstacle.as_ref().map(names),
        transposed: op.transposed.map(|access| access as usize),
    }
}

fn write_group<'ir>(group: &Group, b: &mut Builder<'ir>) -> Region<'ir> {
    let obstacle =
        group.obstacle.as_ref().map(|names| names.iter().map(|name| b.context().string_attr(name)).collect());
    poly::group(b, &group.statement, group.parallelism, obstacle, group.transposed.map(|access| access as u32)).child
}

fn parse<T: std::str::FromStr<Err = skewer_polyhedral::Error>>(op: Op<'_>, text: &str) -> Result<T, Failed> {
    text.parse().map_err(|error| op.error(format!("cannot read \"{text}\": {error}")))
}

fn read_members(op: Op<'_>, members: &[Attr<'_>]) -> Result<Vec<Member>, Failed> {
    members.iter().map(|member| parse::<UnionPwAff>(op, member.as_str().unwrap_or_default()).map(Member::new)).collect()
}

fn write_members<'ir>(members: &[Member], b: &Builder<'ir>) -> Vec<Attr<'ir>> {
    members.iter().map(|member| b.context().string_attr(member.schedule.to_string())).collect()
}

fn read_band(op: &poly::Band<'_>) -> Result<Band, Failed> {
    let loop_type = |names: &Option<Vec<Attr<'_>>>, index: usize| {
        let name = names.as_ref().map_or(Some("default"), |names| names[index].as_str());
        let found = LOOP_TYPES.iter().find(|(known, _)| Some(*known) == name);
        found
            .map(|(_, loop_type)| *loop_type)
            .ok_or_else(|| op.op.error("takes the loop types default, atomic, separate and unroll"))
    };
    let mut band = Band::new(read_members(op.op, &op.members)?);
    for (index, member) in band.members.iter_mut().enumerate() {
        member.coincident = op.coincident.as_ref().is_some_and(|flags| flags[index] != 0);
        member.loop_type = loop_type(&op.loop_types, index)?;
        member.isolated_loop_type = loop_type(&op.isolated_loop_types, index)?;
    }
    band.permutable = op.permutable;
    band.isolate = op.isolate.map(|text| parse(op.op, text)).transpose()?;
    Ok(band)
}

fn write_band<'ir>(band: &Band, b: &mut Builder<'ir>) -> Region<'ir> {
    let context = b.context();
    let loop_types = |of: fn(&Member) -> LoopType| {
        let name = |member: &Member| {
            LOOP_TYPES
                .iter()
                .filter(|(_, known)| *known == of(member))
                .map(|(name, _)| context.string_attr(name))
                .next()
        };
        band.members
            .iter()
            .any(|member| of(member) != LoopType::Default)
            .then(|| band.members.iter().filter_map(name).collect())
    };
    let flags: Vec<i64> = band.members.iter().map(|member| member.coincident.into()).collect();
    let (members, isolate) = (write_members(&band.members, b), band.isolate.as_ref().map(Set::to_string));
    let (plain, isolated) = (loop_types(|member| member.loop_type), loop_types(|member| member.isolated_loop_type));
    poly::band(b, members, band.permutable, flags.contains(&1).then_some(flags), plain, isolate.as_deref(), isolated)
        .child
}
