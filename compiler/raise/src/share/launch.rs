//! Puts before a loop the call that runs it on threads.
//!
//! ```text
//! if estimate >= LEAST_WORK && skewer_share1_run(site, plan, record, entry, size) == Shared { go on after the loop }
//! the loop, as it was
//! ```

use rustc_hash::FxHashMap;
use skewer_share::plan::{self, LEAST_WORK, Verdict};

use super::Shared;
use super::nodes::Key;
use super::rewrite::{load_word, store_word};
use crate::ir::cursor::Cursor;
use crate::ir::edit::Builder;
use crate::ir::{Function, IntPredicate, Opcode, Scalar, Value};
use crate::watch::Watch;

impl Shared {
    /// `function` is the one that the loop was found in.
    pub fn launch(self, function: Function, ignore_cost: bool) -> Watch {
        let Self { header, preheader, ending, place, .. } = self;
        let resumes_at_the_exit = ending.exiting == header;
        if resumes_at_the_exit {
            header.close_loop();
        }
        let (_, original) = Builder::on_edge(function, preheader, place);
        let [gate, call, resume] = [preheader.successors()[0], function.add_block(), function.add_block()];
        let cursor = Cursor::at_end(gate).placed(place);
        let work = self.estimate.work.write(&cursor);
        let least = cursor.word(if ignore_cost { 0 } else { LEAST_WORK as i64 });
        cursor.branch(cursor.compare(IntPredicate::LLVMIntSGE, work, least), call, original);
        let watch = Watch::new(preheader.terminator(), ending.exit, place, Verdict::TooSmall);

        let cursor = Cursor::at_end(call).placed(place);
        let record = cursor.variable(self.layout.words);
        for (index, key) in self.program.keys.iter().enumerate() {
            let value = match *key {
                Key::Value(value) => self.body.source(value).address_if_used(),
                Key::Loaded(load) => cursor.plain_load(load, load.operand(0)),
            };
            store_word(
                &cursor,
                if value.scalar() == Some(Scalar::Pointer) { cursor.freeze(value) } else { value },
                record,
                8 * index,
            );
        }
        for (value, &offset) in self.body.passed().zip(self.layout.inputs.iter().chain(&self.layout.carried)) {
            store_word(&cursor, value, record, offset);
        }
        let plan = function.add_global("skewer.plan", &self.program.bytes, true);
        // Where inner counts are unknown the work is too, and only the loop's own count tells a small run from a large.
        let size = cursor.binary(Opcode::LLVMAdd, work, self.estimate.count.write(&cursor));
        let arguments = [watch.site, plan, record, self.entry.function().address(), size];
        let run = cursor.declare(plan::RUN, Some(&arguments.map(Value::ty)), Some(function.integer_type(32)));
        let verdict = cursor.call(run, &arguments);
        watch.note(&cursor, verdict);
        let is_done = cursor.compare(IntPredicate::LLVMIntEQ, verdict, verdict.ty().integer(Verdict::Shared as i64));
        cursor.branch(is_done, resume, original);

        // The loop's last test is still to be made, and with it whatever comes before it.
        let cursor = Cursor::at_end(resume).placed(place);
        let finals = header
            .phis()
            .zip(&self.layout.carried)
            .map(|(phi, &offset)| (phi, load_word(&cursor, phi, record, offset)));
        let mut values: FxHashMap<Value, Value> = finals.collect();
        if resumes_at_the_exit {
            for instruction in header.body() {
                let copy = cursor.copy(instruction, |operand| *values.get(&operand).unwrap_or(&operand));
                values.insert(instruction, copy);
            }
            for phi in ending.exit.phis() {
                phi.add_incoming(*values.get(&phi.incoming(header)).unwrap_or(&phi.incoming(header)), resume);
            }
            cursor.jump(ending.exit);
        } else {
            header.phis().for_each(|phi| phi.add_incoming(values[&phi], resume));
            cursor.jump(header);
        }
        self.body.function().simplify(c"simplifycfg,sroa,adce");
        self.stubs.into_iter().for_each(Function::delete_if_unused);
        self.body.provisional.keep();
        self.entry.keep();
        watch
    }
}
