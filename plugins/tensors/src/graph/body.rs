//! How a stage computes one element: a graph of scalar ops, in which equal nodes are one.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use skewer_framework::smallvec::SmallVec;
use skewer_framework::{Attr, Type};

use super::polynomial::{Polynomial, Var};

pub type NodeId = usize;

/// An element of a tensor. Once layouts are chosen, the one subscript is its place in the tensor's buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub tensor: usize,
    pub subscripts: Vec<Polynomial>,
}

impl Access {
    pub fn at(tensor: usize, address: Polynomial) -> Self {
        Self { tensor, subscripts: vec![address] }
    }

    pub fn address(&self) -> &Polynomial {
        &self.subscripts[0]
    }

    pub fn substitute(&self, value: impl Fn(Var) -> Option<Polynomial>) -> Self {
        Self { tensor: self.tensor, subscripts: self.subscripts.iter().map(|it| it.substitute(&value)).collect() }
    }

    pub fn depends_on_data(&self) -> bool {
        self.subscripts.iter().flat_map(Polynomial::vars).any(|var| matches!(var, Var::Node(_)))
    }
}

/// An op that works lane by lane, as those of `arith` and `math` do.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operation<'ir> {
    pub name: &'ir str,
    pub attributes: Vec<(&'ir str, Attr<'ir>)>,
    pub operands: SmallVec<[NodeId; 3]>,
    /// The instructions that a plugin's op says it takes.
    pub cost: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind<'ir> {
    Constant(Attr<'ir>),
    /// A value from outside. It is numbered with the symbols, but may have any type and sign.
    Scalar(usize),
    Index(Polynomial),
    Load(Access),
    Operation(Operation<'ir>),
    /// What the reduction has so far.
    Accumulator,
    /// Starts the accumulator at `start`, and sets it to `step` in each iteration of the reduction's loops.
    Reduce {
        start: NodeId,
        step: NodeId,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node<'ir> {
    pub kind: Kind<'ir>,
    pub ty: Type<'ir>,
}

impl<'ir> Node<'ir> {
    pub fn as_load(&self) -> Option<&Access> {
        if let Kind::Load(access) = &self.kind { Some(access) } else { None }
    }

    pub fn as_operation(&self) -> Option<&Operation<'ir>> {
        if let Kind::Operation(operation) = &self.kind { Some(operation) } else { None }
    }

    pub fn polynomials(&self) -> &[Polynomial] {
        match &self.kind {
            Kind::Index(index) => std::slice::from_ref(index),
            Kind::Load(access) => &access.subscripts,
            _ => &[],
        }
    }

    pub fn operands(&self) -> SmallVec<[NodeId; 3]> {
        let as_node = |var| if let Var::Node(id) = var { Some(id) } else { None };
        match &self.kind {
            Kind::Operation(operation) => operation.operands.clone(),
            &Kind::Reduce { start, step } => [start, step].into_iter().collect(),
            _ => self.polynomials().iter().flat_map(Polynomial::vars).filter_map(as_node).collect(),
        }
    }
}

/// Each node comes after its operands.
#[derive(Clone, Debug, Default)]
pub struct Body<'ir> {
    pub nodes: Vec<Node<'ir>>,
    ids: FxHashMap<Node<'ir>, NodeId>,
}

impl PartialEq for Body<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.nodes == other.nodes
    }
}

impl Eq for Body<'_> {}

impl Hash for Body<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.nodes.hash(state);
    }
}

impl<'ir> Body<'ir> {
    pub fn add(&mut self, node: Node<'ir>) -> NodeId {
        *self.ids.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        })
    }

    pub fn operation(&mut self, name: &'ir str, operands: &[NodeId], ty: Type<'ir>) -> NodeId {
        let operation = Operation { name, attributes: Vec::new(), operands: operands.into(), cost: None };
        self.add(Node { kind: Kind::Operation(operation), ty })
    }

    /// For each node, whether `root` needs it. Without `enters_steps`, a reduction needs only its start.
    pub fn needed_by(&self, root: NodeId, enters_steps: bool) -> Vec<bool> {
        let mut is_needed = vec![false; self.nodes.len()];
        is_needed[root] = true;
        for id in (0..=root).rev() {
            match self.nodes[id].kind {
                _ if !is_needed[id] => {}
                Kind::Reduce { start, .. } if !enters_steps => is_needed[start] = true,
                _ => self.nodes[id].operands().into_iter().for_each(|operand| is_needed[operand] = true),
            }
        }
        is_needed
    }

    /// Adds `root` of `from` and all that it needs, with `value` for the variables of its polynomials. `add` puts each
    /// node in this body, or something in its stead.
    pub fn copy(
        &mut self,
        from: &Self,
        root: NodeId,
        value: impl Fn(Var) -> Option<Polynomial>,
        mut add: impl FnMut(&mut Self, Node<'ir>) -> NodeId,
    ) -> NodeId {
        let (is_needed, mut copies) = (from.needed_by(root, true), vec![0; root + 1]);
        for id in (0..=root).filter(|&id| is_needed[id]) {
            let value = |var| if let Var::Node(id) = var { Some(Var::Node(copies[id]).into()) } else { value(var) };
            let kind = match &from.nodes[id].kind {
                Kind::Index(index) => Kind::Index(index.substitute(value)),
                Kind::Load(access) => Kind::Load(access.substitute(value)),
                Kind::Operation(operation) => {
                    let operands = operation.operands.iter().map(|&operand| copies[operand]).collect();
                    Kind::Operation(Operation { operands, ..operation.clone() })
                }
                &Kind::Reduce { start, step } => Kind::Reduce { start: copies[start], step: copies[step] },
                leaf => leaf.clone(),
            };
            copies[id] = add(self, Node { kind, ty: from.nodes[id].ty });
        }
        copies[root]
    }
}
