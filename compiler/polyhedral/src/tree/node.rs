//! The nodes of a schedule tree, and ways to walk them.

use super::Band;
use crate::{Name, Set, UnionMap, UnionSet};

/// A set of statement instances, and the order in which they run.
#[derive(Clone, Debug)]
pub struct ScheduleTree {
    /// Every statement instance, except those that extension nodes add.
    pub domain: UnionSet,
    /// The order.
    pub root: Node,
}

/// One node of a [`ScheduleTree`]. It orders the instances that reach it and that no outer node tells apart.
#[derive(Clone, Debug, Default)]
pub enum Node {
    /// Leaves the remaining instances in any order.
    #[default]
    Leaf,
    /// Orders instances lexicographically by the band's members: one loop for each.
    Band(Band, Box<Node>),
    /// Runs the branches one after another.
    Sequence(Vec<Branch>),
    /// Runs the branches in any order.
    Set(Vec<Branch>),
    /// Keeps only the instances in the set.
    Filter(UnionSet, Box<Node>),
    /// States what holds of the parameters and of the outer band members, which are the set's dimensions.
    Context(Set, Box<Node>),
    /// Labels a subtree.
    Mark(Name, Box<Node>),
    /// Adds instances: the map takes the values of the outer band members to them.
    Extension(UnionMap, Box<Node>),
}

/// A child of a sequence or set node.
#[derive(Clone, Debug)]
pub struct Branch {
    /// The instances that take this branch. Sibling filters are disjoint.
    pub filter: UnionSet,
    /// Their order.
    pub node: Node,
}

impl Node {
    /// A band node, or `child` alone if the band has no members.
    pub fn band(band: Band, child: Node) -> Node {
        if band.members.is_empty() { child } else { Node::Band(band, Box::new(child)) }
    }

    /// A mark node.
    pub fn mark(name: &str, child: Node) -> Node {
        Node::Mark(name.into(), Box::new(child))
    }

    /// The child at `index`. The children of a sequence or set are its branches' nodes.
    pub fn child(&self, index: usize) -> Option<&Node> {
        match self {
            Node::Leaf => None,
            Node::Sequence(branches) | Node::Set(branches) => branches.get(index).map(|branch| &branch.node),
            Node::Band(_, child)
            | Node::Filter(_, child)
            | Node::Context(_, child)
            | Node::Mark(_, child)
            | Node::Extension(_, child) => (index == 0).then_some(&**child),
        }
    }

    /// As [`Node::child`], for editing.
    pub fn child_mut(&mut self, index: usize) -> Option<&mut Node> {
        match self {
            Node::Leaf => None,
            Node::Sequence(branches) | Node::Set(branches) => branches.get_mut(index).map(|branch| &mut branch.node),
            Node::Band(_, child)
            | Node::Filter(_, child)
            | Node::Context(_, child)
            | Node::Mark(_, child)
            | Node::Extension(_, child) => (index == 0).then_some(&mut **child),
        }
    }

    /// The children, in order.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        (0..).map_while(|index| self.child(index))
    }

    /// The node reached by taking the child at each index of `path` in turn.
    pub fn at(&self, path: &[usize]) -> Option<&Node> {
        path.iter().try_fold(self, |node, &index| node.child(index))
    }

    /// As [`Node::at`], for editing.
    pub fn at_mut(&mut self, path: &[usize]) -> Option<&mut Node> {
        path.iter().try_fold(self, |node, &index| node.child_mut(index))
    }
}
