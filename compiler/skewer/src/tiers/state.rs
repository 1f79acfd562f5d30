//! The tiers of one loaded module: which code each unit runs, and how it came to.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use skewer_framework::{Diagnostic, Severity};

use super::job::Job;
use super::profile::{self, Counters};
use super::switchboard::{STUB_BYTES, Switchboard};
use super::{Promoted, Recipe, probe, source_name, worker};
use crate::artifact::{Digest, Field, container};
use crate::cache::Cache;
use crate::extension::Extension;
use crate::loader::{Image, LoadError, Symbols};
use crate::resolve::Resolver;
use crate::{Compiler, surroundings};

/// A function, or a loop in one, that has become hot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Promotion {
    /// The function.
    pub function: String,
    /// Whether it now runs LLVM's code.
    pub has_moved: bool,
    /// Where it is, and why it has moved or has not.
    pub remark: Diagnostic,
    /// Its share of the time that compiling took, unless an earlier process did that.
    pub compile_time: Option<Duration>,
}

/// Why a unit is to move up.
#[derive(Clone, Copy)]
pub(super) enum Reason {
    Estimated(Duration),
    Spent(Duration),
    Chance,
}

/// LLVM's code for some units, in this process.
struct Installed {
    image: Image,
    promoted: Promoted,
}

struct Outcome {
    /// Or why there is none.
    code: Result<Arc<Installed>, String>,
    /// `None` if the code was stored.
    work: Option<(Reason, Duration)>,
}

#[derive(Default)]
pub(super) struct UnitState {
    pub counters: Counters,
    /// The worker's generation when this was last put in its queue.
    pub requested_in: AtomicU64,
    outcome: OnceLock<Outcome>,
    /// Set after the outcome, once calls no longer lead to the probe.
    is_settled: AtomicBool,
}

pub(crate) struct Tiers {
    pub(super) this: Weak<Self>,
    pub(super) recipe: Arc<Recipe>,
    pub(super) units: Box<[UnitState]>,
    /// The state of the generator, if swaps are random.
    pub(super) dice: Option<AtomicU64>,
    pub(super) is_closed: AtomicBool,
    board: Switchboard,
    /// Those of Cranelift's image.
    symbols: OnceLock<Symbols>,
    /// Where other processes find what has moved up.
    entry: OnceLock<(Cache, Digest)>,
    libraries: Arc<Resolver>,
    plugins: Vec<Extension>,
    perf_map: bool,
}

impl Tiers {
    pub(crate) fn new(
        recipe: &Arc<Recipe>,
        compiler: &Compiler,
        libraries: &Arc<Resolver>,
    ) -> Result<Arc<Self>, LoadError> {
        worker::guard_exit();
        let board = Switchboard::new(recipe.units.len())?;
        Ok(Arc::new_cyclic(|this| Self {
            this: this.clone(),
            recipe: recipe.clone(),
            units: recipe.units.iter().map(|_| UnitState::default()).collect(),
            dice: compiler.swap_seed.map(|seed| seed.wrapping_add(1).wrapping_mul(0xd134_2543_de82_ef95).into()),
            is_closed: AtomicBool::new(false),
            board,
            symbols: OnceLock::new(),
            entry: OnceLock::new(),
            libraries: libraries.clone(),
            plugins: compiler.plugins.clone(),
            perf_map: compiler.perf_map,
        }))
    }

    /// What Cranelift's code imports from here.
    pub(crate) fn symbols(self: &Arc<Self>) -> impl Iterator<Item = (&str, usize)> {
        let stubs = self.recipe.units.iter().enumerate().map(|(number, unit)| (&*unit.name, self.board.stub(number)));
        stubs.chain([
            (probe::TIERS, Arc::as_ptr(self) as usize),
            (probe::ENTER, profile::enter as *const () as usize),
            (probe::LEAVE, profile::leave as *const () as usize),
        ])
    }

    /// Leads each unit's calls to its probe in `image`, which is Cranelift's.
    pub(crate) fn attach(&self, image: &mut Image) {
        let symbols = self.symbols.get_or_init(|| image.take_symbols());
        for (number, unit) in self.recipe.units.iter().enumerate() {
            self.board.connect(number, symbols[&probe::probe_name(&unit.name)].address);
            let stub = self.board.stub(number);
            image.add_function(&unit.name, stub..stub + STUB_BYTES, unit.is_exported);
        }
    }

    fn install(&self, promoted: Promoted) -> Result<Arc<Installed>, String> {
        let image = Image::load(&promoted.objects, self.symbols.get(), |name| self.libraries.find(name));
        let image = image.map_err(|error| error.to_string())?;
        if self.perf_map {
            _ = image.add_to_perf_map();
        }
        Ok(Arc::new(Installed { image, promoted }))
    }

    /// Leads a unit's calls to its code for good.
    fn settle(&self, number: usize, outcome: Outcome) {
        let (unit, name) = (&self.units[number], &self.recipe.units[number].name);
        let code = match &unit.outcome.get_or_init(|| outcome).code {
            Ok(installed) => installed.image.symbols()[name],
            Err(_) => self.symbols.get().expect("it is attached")[&probe::body_name(name)],
        };
        self.board.connect(number, code.address);
        unit.is_settled.store(true, Ordering::Release);
    }

    pub(super) fn is_settled(&self, number: usize) -> bool {
        self.units[number].is_settled.load(Ordering::Acquire)
    }

    pub(super) fn give_up(&self, number: usize, reason: Reason, problem: String) {
        self.settle(number, Outcome { code: Err(problem), work: Some((reason, Duration::ZERO)) });
    }

    /// Compiles these units, and swaps them in. With `is_awaited`, the program leaves its processors to LLVM.
    pub(super) fn promote(&self, requests: &[(usize, Reason)], is_awaited: bool) {
        let (start, units) = (Instant::now(), &requests.iter().map(|&(number, _)| number).collect::<Vec<_>>());
        let is_wanted = &|| !self.is_closed.load(Ordering::Relaxed) && !worker::is_stopped();
        let threads = if is_awaited { surroundings::processors() } else { 1 };
        let job = Job { recipe: &self.recipe, plugins: &self.plugins, units, threads, is_wanted };
        let compiled = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| job.run()));
        let code = compiled.unwrap_or_else(|_| Err("the compiler failed".into())).and_then(|it| self.install(it));
        if code.is_err() && !is_wanted() {
            return;
        }
        if code.is_err() && requests.len() > 1 {
            return requests.chunks(1).for_each(|alone| self.promote(alone, is_awaited));
        }
        let share = start.elapsed() / requests.len() as u32;
        for &(number, reason) in requests {
            self.settle(number, Outcome { code: code.clone(), work: Some((reason, share)) });
        }
        if let (Some((cache, key)), Ok(_)) = (self.entry.get(), code) {
            let mut body = Vec::new();
            self.promoted().into_iter().cloned().collect::<Vec<_>>().put(&mut body);
            cache.put(key, |file| container::write(file, key, &body, &[]));
        }
    }

    /// Swaps in code that was compiled earlier from the same artefact.
    pub(crate) fn restore(&self, stored: Vec<Promoted>) {
        for installed in stored.into_iter().filter_map(|promoted| self.install(promoted).ok()) {
            for &number in &installed.promoted.units {
                self.settle(number, Outcome { code: Ok(installed.clone()), work: None });
            }
        }
    }

    /// Takes from `cache` what earlier processes had LLVM compile of the artefact with this digest, and will add to it.
    pub(crate) fn share_through(&self, cache: &Cache, artifact: &Digest) {
        let key = blake3::derive_key("Skewer's promoted units", artifact);
        let stored = cache.get(&key, |file| Field::take(&mut &container::read(file, &key)?.body[..]));
        self.restore(stored.unwrap_or_default());
        _ = self.entry.set((cache.clone(), key));
    }

    fn installed(&self) -> impl Iterator<Item = (usize, &Installed)> {
        let code = self.units.iter().enumerate().map(|(number, unit)| (number, unit.outcome.get()));
        code.filter_map(|(number, outcome)| Some((number, &**outcome?.code.as_ref().ok()?)))
    }

    pub(crate) fn promoted(&self) -> Vec<&Promoted> {
        let each_once = self.installed().filter(|(number, it)| it.promoted.units[0] == *number);
        each_once.map(|(_, installed)| &installed.promoted).collect()
    }

    /// A signal handler may call this.
    pub(crate) fn function_at(&self, address: usize) -> Option<&str> {
        self.installed().find_map(|(_, installed)| installed.image.function_at(address))
    }

    pub(crate) fn promotions(&self) -> Vec<Promotion> {
        let describe = |(unit, state): (&super::Unit, &UnitState)| {
            let (Outcome { code, work }, function) = (state.outcome.get()?, source_name(&unit.name));
            let subject = if function == unit.name { "" } else { "this loop of " };
            let event = match (code, work.map(|(reason, _)| reason)) {
                (Err(problem), _) => format!("stays on Cranelift: {problem}"),
                (_, None) => "moved up to LLVM in an earlier run".into(),
                (_, Some(Reason::Chance)) => "moved up to LLVM by chance".into(),
                (_, Some(Reason::Spent(time))) => format!("moved up to LLVM after {} ms", time.as_millis()),
                (_, Some(Reason::Estimated(time))) => {
                    format!("moved up to LLVM before a call that was estimated at {} ms", time.as_millis())
                }
            };
            let (message, position) = (format!("{subject}'{function}' {event}"), unit.position.clone());
            Some(Promotion {
                function: function.into(),
                has_moved: code.is_ok(),
                remark: Diagnostic { severity: Severity::Remark, position, message, notes: Vec::new() },
                compile_time: work.map(|(_, time)| time),
            })
        };
        self.recipe.units.iter().zip(&self.units).filter_map(describe).collect()
    }
}
