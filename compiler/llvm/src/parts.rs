//! Compiles a module as several objects, on several threads, for a loader that links them again.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};
use std::thread;

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use rustc_hash::FxHashSet;
use skewer_framework::{Failed, Op};
use skewer_ssa as ssa;

use crate::machine::Machine;
use crate::{Options, Output, failure, finish, translated};

/// The ops that repay the declarations and the set-up of one more part.
const LEAST_OPS: usize = 500;
/// The time of a part is only roughly known, so each thread gets several.
const PARTS_PER_THREAD: usize = 4;
/// As much as a program's first thread usually has.
const STACK_BYTES: usize = 8 << 20;

#[derive(Default)]
struct Part<'ir> {
    items: FxHashSet<Op<'ir>>,
    ops: usize,
}

/// Deals the functions out, the largest first, each to the smallest part. All else goes to one part.
fn divide<'ir>(items: &[Op<'ir>], threads: usize) -> Vec<Part<'ir>> {
    let size = |item: Op<'ir>| item.regions().flat_map(|body| body.blocks()).map(|block| block.ops().count()).sum();
    let (functions, others): (Vec<Op<'ir>>, Vec<Op<'ir>>) = items.iter().partition(|item| item.is::<ssa::Func<'ir>>());
    let mut functions: Vec<(usize, Op<'ir>)> = functions.into_iter().map(|item| (size(item), item)).collect();
    functions.retain(|&(ops, _)| ops > 0);
    functions.sort_by_key(|&(ops, _)| Reverse(ops));
    let beside_largest: usize = functions.iter().skip(1).map(|(ops, _)| ops).sum();
    let most = if threads > 1 { threads * PARTS_PER_THREAD } else { 1 };
    let count = (1 + beside_largest / LEAST_OPS).min(most).min(functions.len()).max(1);
    let mut parts: Vec<Part<'ir>> = (0..count).map(|_| Part::default()).collect();
    parts[0].items.extend(others);
    for (ops, function) in functions {
        let smallest = parts.iter_mut().min_by_key(|part| part.ops).expect("there is a part");
        smallest.items.insert(function);
        smallest.ops += ops;
    }
    parts
}

fn from_bitcode(bitcode: &[u8], options: &Options<'_>) -> Result<Vec<u8>, String> {
    let (machine, context) = (Machine::new(options)?, Context::create());
    let buffer = MemoryBuffer::create_from_memory_range_copy(bitcode, "part");
    let module = Module::parse_bitcode_from_buffer(&buffer, &context).map_err(|problem| problem.to_string())?;
    finish(machine, &context, module, options, Output::Object).inspect_err(|_| std::mem::forget(context))
}

/// Compiles `items`, which are ops at the top of `module`, on up to `threads` threads.
///
/// Each object imports whatever it does not define, under its name in `module`. An internal symbol is exported as a
/// hidden one. With several threads, no item may be an alias or depend on lying beside another.
pub fn compile_parts<'ir>(
    module: Op<'ir>,
    items: &[Op<'ir>],
    options: &Options<'_>,
    threads: usize,
) -> Result<Vec<Vec<u8>>, Failed> {
    let parts = divide(items, threads);
    if let [only] = &parts[..] {
        return Ok(vec![crate::compile_items(module, Some(&only.items), options, Output::Object)?]);
    }
    // Only this thread may read MLIR, and an LLVM context stays with the thread that made it.
    let machine = Machine::new(options).map_err(failure(module))?;
    let bitcode = |part: &Part<'ir>| {
        let context = Context::create();
        let buffer = translated(module, Some(&part.items), &context, &machine, options)?.write_bitcode_to_memory();
        Ok(buffer.as_slice().to_vec())
    };
    let queue = Mutex::new(parts.iter().map(bitcode).collect::<Result<Vec<_>, Failed>>()?.into_iter().enumerate());
    let work = || {
        std::iter::from_fn(|| queue.lock().unwrap_or_else(PoisonError::into_inner).next())
            .map(|(place, bitcode)| (place, from_bitcode(&bitcode, options)))
            .collect::<Vec<_>>()
    };
    let mut done = thread::scope(|scope| {
        // The work of a thread that cannot be started stays in the queue.
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (1..threads.min(parts.len())).filter_map(start).collect();
        let mut done = work();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|&(place, _)| place);
    done.into_iter().map(|(_, object)| object.map_err(failure(module))).collect()
}
