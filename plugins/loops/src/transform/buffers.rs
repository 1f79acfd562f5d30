//! The pass that moves allocations out of loops.
//!
//! A buffer inside a team is made once by each thread. Any other is made at the top of its version, or of the nest.

use crate::loop_ir::{Block, BufferId, Context, Node};

pub fn hoist(mut body: Block<'_>) -> Block<'_> {
    allocate_here(&mut body);
    body
}

fn allocate_here(block: &mut Block<'_>) {
    let mut buffers = Vec::new();
    collect(block, false, &mut buffers);
    if !buffers.is_empty() {
        *block = vec![Node::Allocate(buffers, std::mem::take(block))];
    }
}

/// Takes out of `block` the allocations that belong further out.
fn collect(block: &mut Block<'_>, is_in_team: bool, buffers: &mut Vec<BufferId>) {
    for mut node in std::mem::take(block) {
        match &mut node {
            Node::Allocate(own, body) => {
                buffers.append(own);
                collect(body, is_in_team, buffers);
                block.append(body);
                continue;
            }
            Node::Team(team) => collect(&mut team.body, true, &mut team.buffers),
            Node::Within(Context::Version(_), body) if !is_in_team => allocate_here(body),
            _ => node.blocks_mut().for_each(|inner| collect(inner, is_in_team, buffers)),
        }
        block.push(node);
    }
}
