//! The pass `skewer-mark-temporaries`: finds the buffers that a call may free when it traps.
//!
//! Such a buffer must be known to nothing that outlasts the call, and freed by nothing but this module's `dealloc`s.
//! Memrefs that may be the same buffer form a class, as in Steensgaard's analysis. A class *escapes* if one of them is
//! stored, is passed to code that is not here, or has its address used for more than a comparison. An allocation is a
//! temporary if its class does not escape, or if its own block goes on to free it.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Ir, Op, Options, TypeKind, Value, match_op};
use skewer_upstream::{affine, arith, func, memref};

use crate::Result;

/// On a `memref.alloc` or `realloc` that a trap is to free, and on a call whose results stay temporaries if they were.
/// So a callee may be marked without its callers in sight.
pub const TEMPORARY: &str = "skewer.temporary";

/// Their ops do nothing with a memref but read and write it, or pass it to their results, regions and successors.
const TRANSPARENT_DIALECTS: [&str; 8] = ["affine", "arith", "cf", "func", "memref", "omp", "scf", "vector"];

pub fn run(ir: &mut Ir<'_>, _: &Options<'_>) -> Result {
    ir.edit(|module, builder| {
        let functions = module.region(0).block().ops().filter_map(Op::cast::<func::Func>);
        let defined = functions.filter(|it| it.body.entry().is_some()).map(|it| (it.sym_name, it.op));
        let mut classes = Classes { functions: defined.collect(), ..Classes::default() };
        let mut sources = Vec::new();
        module.walk(&mut |op| {
            if op.cast().is_some_and(is_on_heap) || op.is::<memref::Realloc>() || op.is::<func::Call>() {
                sources.extend(op.results().find(is_memref).map(|buffer| (op, buffer)));
            }
            classes.visit(op);
        });
        let escaped: FxHashSet<_> = classes.escaped.clone().into_iter().map(|node| classes.find(node)).collect();
        for (source, buffer) in sources {
            let is_allocation = !source.is::<func::Call>();
            if !escaped.contains(&classes.find(Node::Value(buffer))) || is_allocation && is_freed_in_its_block(source) {
                builder.set_attr(source, TEMPORARY, Some(module.context().unit_attr()));
            }
        }
        Ok(())
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node<'ir> {
    Value(Value<'ir>),
    /// What the blocks of an op's regions hand back to it.
    Yielded(Op<'ir>),
}

#[derive(Default)]
struct Classes<'ir> {
    functions: FxHashMap<&'ir str, Op<'ir>>,
    parents: FxHashMap<Node<'ir>, Node<'ir>>,
    escaped: Vec<Node<'ir>>,
}

fn is_on_heap(allocate: memref::Allocate<'_>) -> bool {
    allocate.kind == memref::AllocOp::Alloc
}

fn is_memref(value: &Value<'_>) -> bool {
    matches!(value.ty().kind(), TypeKind::MemRef | TypeKind::UnrankedMemRef)
}

fn memrefs<'ir>(values: impl Iterator<Item = Value<'ir>>) -> impl Iterator<Item = Node<'ir>> {
    values.filter(is_memref).map(Node::Value)
}

pub fn is_freed_in_its_block(allocation: Op<'_>) -> bool {
    let mut users = allocation.result(0).uses().into_iter().map(|used| used.op);
    users.any(|user| user.is::<memref::Dealloc>() && user.block() == allocation.block())
}

/// Whether `address` only feeds arithmetic that ends in comparisons, as in a test for overlap.
fn is_only_compared(address: Value<'_>) -> bool {
    let (mut pending, mut seen) = (vec![address], FxHashSet::default());
    while let Some(value) = pending.pop() {
        for user in value.uses().into_iter().map(|it| it.op).filter(|user| !user.is::<arith::Cmpi>()) {
            if user.dialect() != "arith" {
                return false;
            }
            pending.extend(user.results().filter(|&result| seen.insert(result)));
        }
    }
    true
}

impl<'ir> Classes<'ir> {
    fn find(&mut self, mut node: Node<'ir>) -> Node<'ir> {
        while let Some(&parent) = self.parents.get(&node) {
            let Some(&grandparent) = self.parents.get(&parent) else { return parent };
            self.parents.insert(node, grandparent);
            node = grandparent;
        }
        node
    }

    fn join(&mut self, nodes: impl IntoIterator<Item = Node<'ir>>) {
        let mut nodes = nodes.into_iter();
        let Some(root) = nodes.next().map(|first| self.find(first)) else { return };
        for node in nodes {
            let other = self.find(node);
            if other != root {
                self.parents.insert(other, root);
            }
        }
    }

    fn visit(&mut self, op: Op<'ir>) {
        let escapes = match_op!(op {
            func::Func as _ => return,
            func::Call as call => return self.visit_call(call.op, call.callee.0),
            func::CallIndirect as _ => true,
            func::Return as it => it.values.iter().any(|value| value.ty().kind() == TypeKind::UnrankedMemRef),
            memref::ExtractAlignedPointerAsIndex as it => !is_only_compared(it.address),
            memref::Store as store => is_memref(&store.value),
            affine::Store as store => is_memref(&store.value),
            // The results of a recipe's yield come out elsewhere.
            else => op.name() == "omp.yield" || !TRANSPARENT_DIALECTS.contains(&op.dialect()),
        });
        if escapes {
            self.escaped.extend(memrefs(op.operands()));
        } else if op.is_terminator() {
            let onward = op.successors().flat_map(|block| memrefs(block.arguments()));
            let parent = op.parent().filter(|_| op.successors().len() == 0).map(Node::Yielded);
            self.join(memrefs(op.operands()).chain(onward).chain(parent));
        } else {
            let entries = op.regions().filter_map(|region| region.entry());
            let made: Vec<_> = memrefs(op.results().chain(entries.flat_map(|entry| entry.arguments()))).collect();
            if !made.is_empty() {
                self.join(made.into_iter().chain(memrefs(op.operands())).chain([Node::Yielded(op)]));
            }
        }
    }

    fn visit_call(&mut self, call: Op<'ir>, callee: &str) {
        let callee = self.functions.get(callee).copied();
        let Some((callee, entry)) = callee.and_then(|callee| Some((callee, callee.region(0).entry()?))) else {
            return self.escaped.extend(memrefs(call.operands()));
        };
        for (argument, parameter) in memrefs(call.operands()).zip(memrefs(entry.arguments())) {
            self.join([argument, parameter]);
        }
        self.join(memrefs(call.results()).chain([Node::Yielded(callee)]));
    }
}
