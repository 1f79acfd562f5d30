//! The nests' runtime against plain loops: several callers at once run seeded sequences of its constructs.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

macro_rules! entry_point {
    ($name:literal as $signature:ty) => {{
        let address = skewer_runtime::nests::symbol($name).or(skewer_runtime::symbol($name)).unwrap();
        // SAFETY: each use gives the function's C signature.
        unsafe { std::mem::transmute::<*const (), $signature>(address) }
    }};
}

#[repr(C)]
struct Member {
    number: u64,
    size: u64,
}

#[derive(Clone, Copy, Debug)]
enum Construct {
    /// Each iteration adds to a cell of its own.
    Loop(u64),
    /// Each cell is made from the one above it and the one before it.
    Pipeline(u64, u64),
    /// The members meet, one sums all the cells so far, and they meet again.
    Sum,
}

struct Nest {
    constructs: Vec<Construct>,
    cells: Vec<Vec<AtomicU64>>,
}

impl Nest {
    fn new(constructs: &[Construct]) -> Self {
        let cells = constructs.iter().map(|_| (0..1000).map(|_| AtomicU64::new(0)).collect()).collect();
        Self { constructs: constructs.into(), cells }
    }

    fn step(&self, construct: usize, step: u64) {
        let cell = |step: Option<u64>| step.map_or(1, |step| self.cells[construct][step as usize].load(Relaxed));
        let value = match self.constructs[construct] {
            Construct::Loop(_) => step + 1,
            Construct::Pipeline(_, columns) => {
                let before = step.checked_sub(1).filter(|_| !step.is_multiple_of(columns));
                (3 * cell(step.checked_sub(columns)) + cell(before)) % 10007
            }
            Construct::Sum => self.cells[..construct].iter().flatten().map(|cell| cell.load(Relaxed)).sum(),
        };
        self.cells[construct][step as usize].fetch_add(value, Relaxed);
    }

    fn run_plainly(&self) {
        for (index, construct) in self.constructs.iter().enumerate() {
            let steps = match *construct {
                Construct::Loop(count) => count,
                Construct::Pipeline(rows, columns) => rows * columns,
                Construct::Sum => 1,
            };
            (0..steps).for_each(|step| self.step(index, step));
        }
    }

    fn values(&self) -> Vec<u64> {
        self.cells.iter().flatten().map(|cell| cell.load(Relaxed)).collect()
    }
}

extern "C" fn body(member: *mut Member, nest: &Nest) {
    let barrier = entry_point!("skewer_nest_barrier" as extern "C" fn(*mut Member));
    let next = entry_point!("skewer_nest_next" as extern "C" fn(*mut Member, u64, &mut u64, &mut u64) -> bool);
    // SAFETY: a member starts with these fields.
    let Member { number, size } = unsafe { member.read() };
    for (index, construct) in nest.constructs.iter().enumerate() {
        match *construct {
            Construct::Loop(count) => {
                let (mut first, mut end) = (0, 0);
                while next(member, count, &mut first, &mut end) {
                    (first..end).for_each(|step| nest.step(index, step));
                }
            }
            Construct::Pipeline(rows, columns) => {
                entry_point!("skewer_nest_pipeline" as extern "C" fn(*mut Member, u64))(member, rows * columns);
                for step in (0..rows * columns).filter(|step| step / columns % size == number) {
                    if let Some(above) = step.checked_sub(columns) {
                        let wait = entry_point!("skewer_nest_wait" as extern "C" fn(*mut Member, u64, u64));
                        wait(member, above / columns, above);
                    }
                    nest.step(index, step);
                    entry_point!("skewer_nest_post" as extern "C" fn(*mut Member, u64))(member, step);
                }
            }
            Construct::Sum => {
                barrier(member);
                if number == size - 1 {
                    nest.step(index, 0);
                }
                barrier(member);
            }
        }
    }
}

fn construct() -> impl Strategy<Value = Construct> {
    let pipeline = (0u64..30, 0u64..8).prop_map(|(rows, columns)| Construct::Pipeline(rows, columns));
    prop_oneof![(0u64..1000).prop_map(Construct::Loop), pipeline, Just(Construct::Sum)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn teams_of_any_size_agree_with_plain_loops(
        constructs in prop::collection::vec(construct(), 1..10),
        teams in prop::collection::vec(1..80, 1..4),
    ) {
        let plain = Nest::new(&constructs);
        plain.run_plainly();
        let call = |threads: i32| {
            entry_point!("omp_set_num_threads" as extern "C" fn(i32))(threads);
            let run = entry_point!("skewer_nest_run" as extern "C" fn(extern "C" fn(*mut Member, &Nest), &Nest, u32));
            let nest = Nest::new(&constructs);
            run(body, &nest, 1);
            assert!(nest.values() == plain.values());
        };
        std::thread::scope(|scope| teams.iter().for_each(|&threads| _ = scope.spawn(move || call(threads))));
    }
}
