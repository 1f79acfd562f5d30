//! The early pass: finds nests, has them compiled, and guards those that gained.

use inkwell::module::{Linkage, Module};
use inkwell::values::FunctionValue;
use skewer_raise::{Nest, Raised};

use crate::compiler::{self, Remark};
use crate::options::Options;
use crate::report::Verdict;
use crate::target::Target;
use crate::{link, report};

struct Candidate<'ctx> {
    function: FunctionValue<'ctx>,
    target: Target,
    raised: Raised,
}

fn name(function: FunctionValue<'_>) -> String {
    function.get_name().to_string_lossy().into_owned()
}

/// Says whether the module may have changed.
pub fn raise(module: &Module<'_>, tracks_data_flow: bool) -> bool {
    let options = match Options::from_environment() {
        Ok(options) => options,
        Err(message) => {
            report::error(module, &message);
            return false;
        }
    };
    let (mut candidates, has_summaries) = find(module, &options, tracks_data_flow);
    let has_any = has_summaries || !candidates.is_empty();
    while let Some(target) = candidates.first().map(|candidate| candidate.target) {
        optimise(module, candidates.extract_if(.., |candidate| candidate.target == target).collect(), &options);
    }
    has_any
}

/// Also summarises functions for other files, and says whether it did.
fn find<'ctx>(module: &Module<'ctx>, options: &Options, tracks_data_flow: bool) -> (Vec<Candidate<'ctx>>, bool) {
    let functions: Vec<FunctionValue> = module.get_functions().collect();
    let mut number = skewer_raise::first_free_number(module);
    let (mut candidates, mut has_summaries) = (Vec::new(), false);
    for function in functions {
        let is_own = function.count_basic_blocks() > 0 && function.get_linkage() != Linkage::AvailableExternally;
        if !is_own || !options.includes(&name(function)) {
            continue;
        }
        let Some(target) = Target::of(module, function) else {
            report::warn(module, "loops are optimised only for 64-bit Linux on x86 and ARM");
            break;
        };
        let has_runtimes = skewer_share::assembly(target.architecture()).is_some();
        let wishes = skewer_raise::Options {
            ignore_cost: options.ignore_cost,
            has_fma: target.has_fma,
            is_in_host: true,
            tracks_data_flow,
            can_share: options.threads && options.share && has_runtimes,
            only_shares: !options.tiles,
            can_report: has_runtimes,
        };
        // SAFETY: the function is valid, and its target is known.
        let summarise = || unsafe { skewer_raise::summarise(function, wishes) };
        has_summaries |= report::contained(module, &format!("'{}'", name(function)), summarise).unwrap_or(true);
        // SAFETY: the function is valid, its target is known, and the candidates are gone before the pass ends.
        let search = || unsafe { Raised::find(function, number, wishes) };
        let Some(raised) = report::contained(module, &format!("'{}'", name(function)), search) else { continue };
        raised.misses().iter().for_each(|miss| report::remark(function, miss.place, &miss.message, Verdict::Missed));
        number += raised.nests().count();
        if !raised.is_empty() {
            candidates.push(Candidate { function, target, raised });
        }
    }
    (candidates, has_summaries)
}

/// Compiles the nests of functions that have one target.
fn optimise(module: &Module<'_>, candidates: Vec<Candidate<'_>>, options: &Options) {
    let mlir: String = candidates.iter().flat_map(|each| each.raised.nests()).map(|nest| nest.function()).collect();
    let compile = || {
        let has_lines = candidates.iter().any(|each| each.function.get_subprogram().is_some());
        let compiled = compiler::compile(&mlir, candidates[0].target, has_lines, options)?;
        // The optimiser leaves out the nests in which it gains nothing.
        let code = link::parse(module, &compiled.code)?;
        let gained: Vec<String> = code.get_functions().filter(|it| it.count_basic_blocks() > 0).map(name).collect();
        Ok((compiled, gained))
    };
    let checked: Result<_, String> = if mlir.is_empty() { Ok(Default::default()) } else { compile() };
    let (compiled, gained) = match checked {
        Ok(checked) => checked,
        Err(cause) => return report::warn(module, &format!("loops are left as they are: {}", cause.trim_end())),
    };
    let remarks =
        |nest: Nest<'_>| -> Vec<&Remark> { compiled.remarks.iter().filter(|each| each.nest == nest.name()).collect() };
    let has_gained = |nest: Nest<'_>| gained.iter().any(|name| name == nest.name());
    let mut is_called = false;
    for Candidate { function, target, raised } in candidates {
        let shared = raised.shared(has_gained);
        shared.iter().for_each(|&(place, text)| report::remark(function, place, text, Verdict::Optimised));
        let is_shared = |nest: &Nest<'_>| shared.iter().any(|(place, _)| place.location == nest.places()[0].location);
        for nest in raised.nests().filter(|nest| has_gained(*nest) || !is_shared(nest)) {
            for Remark { line, column, text, .. } in remarks(nest) {
                let place = nest.places().iter().find(|place| (place.line, place.column) == (*line, *column));
                let verdict = if has_gained(nest) { Verdict::Optimised } else { Verdict::Missed };
                report::remark(function, *place.unwrap_or(&nest.places()[0]), text, verdict);
            }
            is_called |= has_gained(nest);
        }
        let nests: Vec<String> = raised.nests().map(|nest| nest.name().into()).collect();
        report::contained(module, &format!("'{}'", name(function)), || raised.commit(has_gained));
        // The calls may be inlined into functions for other processors, so the declarations remember this one.
        nests.iter().filter_map(|nest| module.get_function(nest)).for_each(|nest| target.inheritance.give_to(nest));
    }
    if is_called {
        link::postpone(module, &compiled.code);
    }
}
