//! What is known at a place in a program, and the walk that all passes share.

use skewer_polyhedral::{Budget, Result};

use super::window::Window;
use super::{Block, Context, For, Node, Redirects};
use crate::constraints;
use crate::linear::{Linear, Var};

/// One side of a tile.
#[derive(Clone)]
pub struct Side {
    pub window: Window,
    /// A bound on its length.
    pub most: Option<i64>,
    /// A number that its length is a multiple of.
    pub multiple: i64,
}

#[derive(Clone, Default)]
pub struct Scope<'ir> {
    /// Expressions that are non-negative here.
    pub facts: Vec<Linear>,
    /// Of the tiles around here, outermost first.
    pub sides: Vec<Side>,
    /// The counter of the innermost loop of the schedule around here.
    pub enclosing: Option<Var>,
    pub is_compact: bool,
    pub is_in_team: bool,
    pub redirected: Redirects<'ir>,
}

impl<'ir> Scope<'ir> {
    /// Whether `constraints` cannot all hold here.
    pub fn rules_out(&self, constraints: impl IntoIterator<Item = Linear>, budget: &Budget) -> Result<bool> {
        let all: Vec<Linear> = self.facts.iter().cloned().chain(constraints).collect();
        budget.spend(all.len() as u64)?;
        Ok(constraints::is_infeasible(&all))
    }

    /// The scope of block number `index` of `node`.
    fn inside(&self, node: &Node<'ir>, index: usize) -> Self {
        let mut scope = self.clone();
        match node {
            Node::If { test, .. } if index == 0 => _ = test.implies(&mut scope.facts),
            Node::If { test, .. } => _ = test.negated().implies(&mut scope.facts),
            Node::For(For { counted, source: None, .. }) => scope.facts.extend(counted.constraints()),
            Node::For(For { counted, source: Some((constraints, _)), .. }) => {
                scope.facts.extend_from_slice(constraints);
                scope.enclosing = Some(counted.var);
            }
            Node::Within(Context::Sides(sides), _) => scope.sides.extend_from_slice(sides),
            Node::Within(Context::Compact, _) => scope.is_compact = true,
            Node::Team(_) => scope.is_in_team = true,
            Node::Within(Context::Redirected(redirected), _) => scope.redirected = redirected.clone(),
            _ => {}
        }
        scope
    }
}

/// Offers each node to `rule`, outermost first. What the rule puts in a node's place is offered in turn.
pub fn rewrite<'ir>(
    block: &mut Block<'ir>,
    scope: &Scope<'ir>,
    rule: &mut impl FnMut(&mut Node<'ir>, &Scope<'ir>) -> Result<Option<Block<'ir>>>,
) -> Result<()> {
    let mut pending = std::mem::take(block);
    pending.reverse();
    while let Some(mut node) = pending.pop() {
        if let Some(replacement) = rule(&mut node, scope)? {
            pending.extend(replacement.into_iter().rev());
            continue;
        }
        let scopes: Vec<Scope> = (0..node.blocks().count()).map(|index| scope.inside(&node, index)).collect();
        for (inner, scope) in node.blocks_mut().zip(&scopes) {
            rewrite(inner, scope, rule)?;
        }
        block.push(node);
    }
    Ok(())
}
