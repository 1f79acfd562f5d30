//! What a pass hands to its patterns.

use std::any::{Any, type_name};
use std::cell::RefCell;
use std::rc::Rc;

use crate::Ir;

thread_local! {
    // A driver calls its patterns on the thread that started it.
    static STATES: RefCell<Vec<Rc<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

impl Ir<'_> {
    /// Runs `run`, in which each pattern whose second parameter is a `&S` gets `state`.
    ///
    /// The state holds no handles, since the patterns may erase what they point at. With cells, it can be changed.
    pub fn with_state<S: 'static, R>(&mut self, state: S, run: impl FnOnce(&mut Self) -> R) -> R {
        struct Withdraw;
        impl Drop for Withdraw {
            fn drop(&mut self) {
                drop(STATES.with_borrow_mut(Vec::pop));
            }
        }
        STATES.with_borrow_mut(|states| states.push(Rc::new(state)));
        let _withdraw = Withdraw;
        run(self)
    }
}

/// Shows `run` the innermost state of type `S`.
#[track_caller]
pub fn with_pattern_state<S: 'static, R>(run: impl FnOnce(&S) -> R) -> R {
    let found = STATES.with_borrow(|states| states.iter().rev().find_map(|state| Rc::clone(state).downcast().ok()));
    let Some(state) = found else { panic!("it needs a {}: apply it inside `Ir::with_state`", type_name::<S>()) };
    run(&state)
}
