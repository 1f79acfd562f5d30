//! Loom explores the interleavings and the weak memory behaviours of the runtime's own source files.

#[path = "../../../src/sync/barrier.rs"]
mod barrier;
#[path = "../../../src/sync/deque.rs"]
mod deque;
#[path = "../../../src/sync/event.rs"]
mod event;
#[path = "../../../src/sync/mutex.rs"]
mod mutex;
#[path = "../../../src/sync/padded.rs"]
mod padded;
mod platform;
#[path = "../../../src/sync/ranges.rs"]
mod ranges;

use std::rc::Rc;

use loom::cell::Cell;
use loom::sync::atomic::Ordering::{Acquire, Release};

use self::barrier::Barrier;
use self::deque::Deque;
use self::event::Event;
use self::padded::Padded;
use self::platform::{AtomicU32, Patience};
use self::ranges::StealableRange;

/// Runs `thread(state, number)` on `threads` threads, then `finally` on their results. A `Cell` in the state fails
/// the model if two accesses to it are not ordered.
fn model<S: 'static, R: 'static>(
    threads: usize,
    preemptions: usize,
    state: fn() -> S,
    thread: fn(&S, usize) -> R,
    finally: fn(&S, Vec<R>),
) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(move || {
        let state = Rc::new(state());
        let start = |number| {
            let state = state.clone();
            loom::thread::spawn(move || thread(&state, number))
        };
        let others: Vec<_> = (1..threads).map(start).collect();
        let mut results = vec![thread(&state, 0)];
        results.extend(others.into_iter().map(|other| other.join().unwrap()));
        finally(&state, results);
    });
}

fn wait_until(event: &Event, done: impl Fn() -> bool) {
    event.wait_for(Patience::in_team(2), || done().then_some(()));
}

#[test]
fn no_sleeper_misses_one_of_two_notifiers() {
    model(
        3,
        3,
        || (Event::default(), [AtomicU32::new(0), AtomicU32::new(0)], [Cell::new(0), Cell::new(0)]),
        |(event, flags, messages), number| {
            if number == 2 {
                wait_until(event, || flags.iter().all(|flag| flag.load(Acquire) == 1));
                return messages[0].get() + messages[1].get();
            }
            messages[number].set(21);
            flags[number].store(1, Release);
            event.notify();
            0
        },
        |_, results| assert_eq!(results[2], 42),
    );
}

fn barrier_of(members: usize) -> Barrier<Vec<Padded<platform::AtomicU64>>, 2> {
    Barrier::new(members, |count| (0..count).map(|_| Padded::default()).collect())
}

/// In each round every member writes a cell before the barrier, and reads everyone's after it.
fn barrier_orders_rounds<const MEMBERS: usize, const ROUNDS: usize>(preemptions: usize) {
    model(
        MEMBERS,
        preemptions,
        || (barrier_of(MEMBERS), Event::default(), [[false; MEMBERS]; ROUNDS].map(|round| round.map(Cell::new))),
        |(barrier, event, cells), number| {
            let mut opened = 0;
            for (round, cells) in (1..).zip(cells) {
                cells[number].set(true);
                if barrier.arrive(number, round) {
                    event.notify();
                    opened += 1;
                } else {
                    wait_until(event, || barrier.is_open(round));
                }
                assert!(cells.iter().all(Cell::get));
            }
            opened
        },
        |_, opened| assert_eq!(opened.iter().sum::<usize>(), ROUNDS),
    );
}

#[test]
fn a_flat_barrier_orders_three_rounds() {
    barrier_orders_rounds::<2, 3>(3);
}

#[test]
fn a_tree_barrier_orders_two_rounds() {
    barrier_orders_rounds::<3, 2>(2);
}

#[test]
fn a_lock_excludes_and_wakes_every_waiter() {
    model(
        3,
        3,
        || (AtomicU32::new(0), Cell::new(0)),
        |(word, count), _| {
            mutex::lock(word);
            count.set(count.get() + 1);
            mutex::unlock(word);
        },
        |(_, count), _| assert_eq!(count.get(), 3),
    );
}

/// Each item counts how often it is pushed and taken.
type Work = (Deque<Cell<u32>, 2>, [Cell<u32>; 3]);

fn work() -> Work {
    (Deque::default(), [0; 3].map(Cell::new))
}

fn item<'a>(pointer: *mut Cell<u32>) -> &'a Cell<u32> {
    // SAFETY: the items live as long as the model's state.
    unsafe { &*pointer }
}

fn run(taken: Option<*mut Cell<u32>>) -> bool {
    taken.map(item).inspect(|item| item.set(item.get() + 1)).is_some()
}

/// Pushes `items`, running at once any that does not fit, and then pops what is left.
fn own(deque: &Deque<Cell<u32>, 2>, items: &[Cell<u32>]) {
    let mark = deque.mark();
    for item in items {
        item.set(10);
        let pointer = std::ptr::from_ref(item).cast_mut();
        run(Some(pointer).filter(|&pointer| !deque.push(pointer)));
    }
    while run(deque.pop(mark)) {}
}

fn steal(deque: &Deque<Cell<u32>, 2>, accept: bool) {
    run(deque.steal(|pointer| {
        assert_eq!(item(pointer).get(), 10);
        accept
    }));
}

#[test]
fn each_item_is_taken_once_as_the_deque_wraps() {
    model(
        2,
        4,
        work,
        |(deque, items), number| match number {
            0 => own(deque, items),
            _ => [false, true, true].into_iter().for_each(|accept| steal(deque, accept)),
        },
        |(_, items), _| assert_eq!(items.each_ref().map(Cell::get), [11; 3]),
    );
}

#[test]
fn a_thief_that_refuses_loses_no_item_to_one_that_accepts() {
    model(
        3,
        2,
        work,
        |(deque, items), number| match number {
            0 => own(deque, &items[..2]),
            _ => steal(deque, number == 1),
        },
        |(_, items), _| assert_eq!(items.each_ref().map(Cell::get), [11, 11, 0]),
    );
}

#[test]
fn each_number_of_a_range_is_taken_once() {
    model(
        3,
        3,
        StealableRange::default,
        |range, number| match number {
            0 => {
                range.set(5..9);
                std::iter::from_fn(|| range.take()).collect()
            }
            _ => range.steal().map_or(Vec::new(), Vec::from_iter),
        },
        |_, taken| {
            let mut taken = taken.concat();
            taken.sort();
            assert_eq!(taken, [5, 6, 7, 8]);
        },
    );
}
