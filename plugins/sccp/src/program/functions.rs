//! Reads functions and calls. All calls of one function share its facts.

use rustc_hash::FxHashMap;
use skewer_dataflow::{self as flow, Graph};
use skewer_framework::{Op, Value, match_op};
use skewer_omp::gomp;

use super::regions::Exit;
use super::{Kind, Names, Reader};
use crate::symbols::{self, Definition, References};

struct Function<'ir> {
    definition: Definition<'ir>,
    start: flow::Block,
    results: Names,
    is_called: bool,
}

#[derive(Default)]
pub(super) struct Functions<'ir> {
    list: Vec<Function<'ir>>,
    by_name: FxHashMap<&'ir str, usize>,
    /// The function being read. `None` in any other isolated op, whose symbols may be of another table.
    pub current: Option<usize>,
    /// The uses of names other than as what we take for a call. `None` if no function is private.
    references: Option<References<'ir>>,
}

impl<'ir> Reader<'ir> {
    pub(super) fn read_root(&mut self, root: Op<'ir>) {
        let Some(body) = symbols::module_body(root) else { return self.read_opaque(root) };
        for definition in body.ops().filter_map(Definition::of) {
            let graph = &mut self.program.graph;
            let (start, results) = (graph.add_block(), (0..definition.result_count).map(|_| graph.add_phi()).collect());
            if definition.is_private {
                self.functions.references.get_or_insert_default();
            }
            self.functions.by_name.insert(definition.name, self.functions.list.len());
            self.functions.list.push(Function { definition, start, results, is_called: false });
        }
        self.note_references(root);
        self.enter_host(body);
        let (host, mut next) = (self.host, 0);
        for op in body.ops() {
            (self.block, self.host, self.functions.current) = (Graph::ENTRY, host, None);
            if self.functions.list.get(next).is_some_and(|function| function.definition.op == op) {
                self.read_function(next);
                next += 1;
            } else if op.regions().len() > 0 {
                self.read_opaque(op);
            } else {
                self.note_references(op);
            }
        }

        // A module with no public function can only be meant to start at a private one that it does not call.
        let is_all_private = self.functions.list.iter().all(|function| function.definition.is_private);
        self.block = Graph::ENTRY;
        for number in 0..self.functions.list.len() {
            let Function { definition, start, is_called, .. } = self.functions.list[number];
            let is_referred_to = self.functions.references.as_ref().is_some_and(|all| all.contains(definition.name));
            if !definition.is_private || is_all_private && !is_called || is_referred_to {
                let edge = self.jump(start);
                self.pass(edge, &[], definition.entry.arguments());
            }
        }
    }

    fn read_function(&mut self, number: usize) {
        let Function { definition, start, .. } = self.functions.list[number];
        self.note_references(definition.op);
        (self.block, self.functions.current) = (start, Some(number));
        self.enter_host(definition.entry);
        self.define_phis(definition.entry.arguments());
        self.read_region(definition.op.region(0), &Exit::Function);
    }

    pub(super) fn note_references(&mut self, op: Op<'ir>) {
        if let Some(references) = &mut self.functions.references {
            references.add(op);
        }
    }

    /// Returns `values`, and unknown ones for any further results.
    pub(super) fn leave_function(&mut self, values: &[flow::Value]) {
        let Some(number) = self.functions.current else { return };
        // The entry can run anyway, so the edge does nothing but bring the results.
        let edge = self.jump(Graph::ENTRY);
        let sources = values.iter().copied().chain(std::iter::repeat(self.unknown));
        for (source, &result) in sources.zip(&self.functions.list[number].results) {
            self.program.graph.add_flow(edge, source, result);
        }
    }

    fn function_named(&self, op: Op<'ir>, attribute: &str) -> Option<usize> {
        self.functions.current?;
        self.functions.by_name.get(op.attr(attribute)?.as_symbol()?).copied()
    }

    fn enter_function(&mut self, number: usize, arguments: &[flow::Value]) {
        self.functions.list[number].is_called = true;
        let Function { definition, start, .. } = self.functions.list[number];
        let edge = self.jump(start);
        self.pass(edge, arguments, definition.entry.arguments());
    }

    pub(super) fn read_call(&mut self, op: Op<'ir>) {
        let arguments = self.operands(op);
        let callee =
            self.function_named(op, "callee").filter(|&callee| self.functions.list[callee].definition.fits(op));
        let Some(callee) = callee else { return self.note_references(op) };
        self.enter_function(callee, &arguments);
        let results = self.functions.list[callee].results.clone();
        if !results.is_empty() {
            self.define_results(op, Kind::Copy, 0, &results);
        }
    }

    /// The last arguments of an outlined function are its op's captures.
    pub(super) fn read_launch(&mut self, op: Op<'ir>) {
        self.note_guarded_operands(op);
        let captures = match_op!(op {
            gomp::Parallel as it => Some(it.captures),
            gomp::Nest as it => Some(it.captures),
            gomp::ParallelLoop as it => Some(it.captures),
            gomp::ParallelSections as it => Some(it.captures),
            gomp::Teams as it => Some(it.captures),
            gomp::Task as it => it.setup.is_none().then_some(it.captures),
            gomp::Taskloop as it => it.setup.is_none().then_some(it.captures),
            else => None,
        });
        let (Some(body), Some(captures)) = (self.function_named(op, "body"), captures) else {
            return self.note_references(op);
        };
        let parameters = self.functions.list[body].definition.entry.arguments().map(Value::ty);
        let own = parameters.len().checked_sub(captures.len());
        let Some(own) = own.filter(|&own| parameters.skip(own).eq(captures.iter().map(|capture| capture.ty()))) else {
            return self.note_references(op);
        };
        let mut arguments = Names::from_elem(self.unknown, own);
        arguments.extend(captures.into_iter().map(|capture| self.name(capture)));
        self.enter_function(body, &arguments);
    }
}
