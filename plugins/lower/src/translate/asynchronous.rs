//! The `async` dialect. Each task runs as soon as it is made, when all that it waits for is already done.

use skewer_upstream::asynchronous;

use super::rules::rules;
use super::unsupported;

rules!(|t, op| {
    asynchronous::Execute as it => t.define_all(op, &t.inline(it.body.block(), &t.all(it.futures))?),
    asynchronous::Wait as it => t.define_all(op, &t.parts(it.awaited)),
    asynchronous::CreateGroup as _ => t.define_all(op, &[]),
    asynchronous::AddToGroup as it => if it.rank.is_used() { Err(unsupported(op)) } else { Ok(()) },
    asynchronous::WorkerCount as _ => t.define(op, t.index(1)),
    asynchronous::Call as it => t.call_named(op, it.callee.0),
    asynchronous::Return as _ => t.give_back(op),
});
