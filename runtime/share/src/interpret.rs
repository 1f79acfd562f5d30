//! Runs the steps of a plan on sets of values.
//!
//! A loop is either run once, with its counter standing for its whole range, or once for each value of its counter.
//! Loads read memory as it is before the loop starts. That is right if the loop writes none of what was loaded, which
//! the caller checks afterwards; until then the values may be wrong, so no load may fault.

mod calls;

use self::calls::Frame;
use crate::memory::{List, Outcome, Reader};
use crate::plan::{Code, MOST_DEPTH, MOST_STACK, Step, Verdict};
use crate::value::Value::{self, Known, Unknown};
use crate::value::{self, Form, Lasts};

/// What a step costs, in the units of a loop's work.
const STEP_COST: u64 = 20;
const SLOW_STEP_COST: u64 = 200;
/// The iterations assumed of a loop whose count comes from data.
const USUAL_COUNT: u64 = 16;

/// Which loops are run once for each value.
#[derive(Clone, Copy, PartialEq)]
pub enum Unroll {
    None,
    /// So many of the shared loop's first iterations.
    Shared(u32),
    Marked,
    /// As `Marked`, for the accesses of private arrays. All other runs leave those out.
    Private,
}

/// The bit of an array in a mask. Other tags have none.
pub fn bit(tag: u16) -> u32 {
    1u32.checked_shl(tag.into()).unwrap_or(0)
}

#[derive(Clone, Copy)]
pub struct Loaded {
    pub address: i64,
    pub value: i64,
    pub bytes: u8,
}

pub struct Access<'a> {
    pub step: &'a Step,
    pub address: &'a Value,
    pub bytes: i64,
    /// Whether it is made in full for each value of the counters.
    pub is_sure: bool,
    pub lasts: &'a Lasts,
    /// The iteration of the shared loop, if that is unrolled.
    pub iteration: u64,
}

impl Access<'_> {
    /// The first byte that it may touch, and the one after the last.
    pub fn span(&self) -> Outcome<[i64; 2]> {
        let [low, high] = match *self.address {
            Known(address) => [address; 2],
            _ => self.address.bounds(self.lasts).ok_or(Verdict::Unbounded)?,
        };
        let start = low.checked_add(self.step.number);
        let end = high.checked_add(self.step.number).and_then(|last| last.checked_add(self.bytes));
        let is_sane = |address: &i64| address.unsigned_abs() < 1 << 58;
        start.filter(is_sane).zip(end.filter(is_sane)).map(Into::into).ok_or(Verdict::Unbounded)
    }
}

pub type Sink<'a> = dyn FnMut(&Access<'_>) -> Outcome + 'a;

/// What running the steps shows, apart from the accesses.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    /// The iterations of the shared loop.
    pub count: u64,
    /// Those of the loop inside it, in a pipeline.
    pub columns: u64,
    pub work: u64,
    /// Whether some iterations may have more work than others.
    pub is_uneven: bool,
    /// The most terms of an ordered sum in one iteration.
    pub terms: u64,
}

pub struct Machine<'a> {
    pub keys: &'a [i64],
    pub values: &'a mut List<Value>,
    pub loaded: &'a mut List<Loaded>,
    pub reader: Reader,
    /// A bit for each array that threads have copies of.
    pub private: u32,
    /// Whether the loop at depth one is divided too, and so is never unrolled.
    pub is_pipeline: bool,
    /// How much work it may do.
    pub fuel: u64,
    pub spent: u64,
}

struct Run<'a, 'b> {
    machine: &'a mut Machine<'b>,
    unroll: Unroll,
    sink: &'a mut Sink<'a>,
    lasts: Lasts,
    iteration: u64,
    totals: Totals,
}

/// How often some steps run.
#[derive(Clone, Copy)]
struct Times {
    likely: u64,
    /// In one iteration of the shared loop.
    most: u64,
}

impl Machine<'_> {
    pub fn run<'a>(&'a mut self, steps: &'a [Step], unroll: Unroll, sink: &'a mut Sink<'a>) -> Outcome<Totals> {
        // SAFETY: zeros are a value.
        unsafe { self.values.set_length(steps.len())? };
        let mut run =
            Run { machine: self, unroll, sink, lasts: [0; MOST_DEPTH], iteration: 0, totals: Totals::default() };
        run.steps(&Frame::outermost(steps), 0, steps.len(), Times { likely: 1, most: 1 })?;
        Ok(run.totals)
    }

    pub fn spend(&mut self, work: u64) -> Outcome {
        self.spent += work;
        if self.spent <= self.fuel { Ok(()) } else { Err(Verdict::TooCostly) }
    }
}

impl Run<'_, '_> {
    fn steps(&mut self, frame: &Frame<'_>, mut at: usize, end: usize, times: Times) -> Outcome {
        while at < end {
            let (step, own) = (&frame.steps[at], frame.base + at);
            let values = &mut **self.machine.values;
            let [a, b, c] = frame.operands(step);
            let mut cost = STEP_COST;
            if let (Known(a), Known(b)) = (&values[a], &values[b])
                && let Some(number) = value::compute(step, *a, *b)
            {
                values[own] = Known(number);
            } else if step.code == Code::Loop {
                self.repeat(frame, at, times)?;
                at = step.operands[2] as usize - 1;
            } else if step.code == Code::Argument {
                values[own] = if step.number == 0 { values[a] } else { calls::address_of_variable(a, step.number) };
            } else if step.code == Code::Call {
                self.call(frame, at, times)?;
            } else if step.code as u8 > Code::Loop as u8 {
                self.effect(frame, step, times)?;
            } else {
                let operands = [&values[a], &values[b], &values[c]];
                let value = match step.code {
                    Code::Constant => Known(step.number),
                    Code::Key => frame.key(step.number as usize, values, self.machine.keys),
                    Code::Count => value::count(step, operands, &self.lasts),
                    Code::Load => {
                        let address = operands[0].known();
                        self.load(address, step.bits)?
                    }
                    _ => value::bound(step, operands, &self.lasts),
                };
                self.machine.values[own] = value;
                cost = SLOW_STEP_COST;
            }
            self.machine.spend(cost)?;
            at += 1;
        }
        Ok(())
    }

    fn load(&mut self, address: Option<i64>, bits: u8) -> Outcome<Value> {
        if let Some(value) = address.and_then(|address| calls::variable_at(address, bits, self.machine.values)) {
            return Ok(value);
        }
        let bytes = bits / 8;
        let loaded = address.and_then(|address| Some((address, self.machine.reader.load(address, bytes)?)));
        let Some((address, value)) = loaded else {
            return Ok(Value::fitted(None, bits, &self.lasts));
        };
        self.machine.loaded.push(Loaded { address, value, bytes })?;
        Ok(Known(value))
    }

    fn repeat(&mut self, frame: &Frame<'_>, at: usize, times: Times) -> Outcome {
        let (step, own) = (&frame.steps[at], frame.base + at);
        let ([count, entry, _], end) = (frame.operands(step), step.operands[2] as usize);
        let (count, depth) = (self.machine.values[count], frame.depth + usize::from(step.tag));
        if depth >= MOST_DEPTH {
            return Err(Verdict::Unbounded);
        }
        let bounds = count.bounds(&self.lasts);
        if depth == 0 {
            self.totals.count = count.known().ok_or(Verdict::Unbounded)?.max(0) as u64;
        } else if depth == 1 && self.machine.is_pipeline {
            self.totals.columns = count.known().ok_or(Verdict::Unbounded)?.max(0) as u64;
        }
        if self.machine.values[entry].known() == Some(0) || bounds.is_some_and(|[_, high]| high <= 0) {
            return Ok(());
        }
        let is_unrolled = match self.unroll {
            Unroll::None => false,
            Unroll::Shared(_) => depth == 0,
            Unroll::Marked | Unroll::Private => depth > self.machine.is_pipeline.into() && step.number == 1,
        };
        if let Some(count) = count.known().filter(|_| is_unrolled) {
            let most = if let Unroll::Shared(most) = self.unroll { most.into() } else { count };
            for counter in 0..count.min(most) {
                self.machine.values[own] = Known(counter);
                if depth == 0 {
                    self.iteration = counter as u64;
                }
                self.steps(frame, at + 1, end, times)?;
            }
            return Ok(());
        }
        let mut counter = Form::default();
        counter.slopes[depth] = 1;
        self.lasts[depth] = bounds.map_or(0, |[_, high]| high - 1);
        self.machine.values[own] =
            if bounds.is_some() { Value::fitted(Some(counter), 64, &self.lasts) } else { Unknown };
        let most = bounds.map_or(u64::MAX, |[_, high]| high as u64);
        let likely = match count {
            Known(_) => most,
            _ if most < 1 << 24 => most,
            _ => USUAL_COUNT,
        };
        self.totals.is_uneven |= count.known().is_none() && most < 1 << 24;
        let most = if depth == 0 { 1 } else { times.most.saturating_mul(most) };
        self.steps(frame, at + 1, end, Times { likely: times.likely.saturating_mul(likely), most })?;
        self.lasts[depth] = 0;
        Ok(())
    }

    fn effect(&mut self, frame: &Frame<'_>, step: &Step, times: Times) -> Outcome {
        let [a, b, reach] = frame.operands(step).map(|operand| &self.machine.values[operand]);
        let is_sure = match reach.known() {
            Some(0) => return Ok(()),
            reach => reach.is_some() && frame.is_sure,
        };
        let greatest = |value: &Value| {
            let natural = || value.bounds(&self.lasts).filter(|&[low, _]| low >= 0).map(|[_, high]| high);
            value.known().filter(|&number| number >= 0).or_else(natural).ok_or(Verdict::Unbounded)
        };
        match step.code {
            Code::Leave => return Err(Verdict::Leaves),
            Code::Work => {
                let work = times.likely.saturating_mul(step.number as u64);
                self.totals.work = self.totals.work.saturating_add(if is_sure { work } else { work - work / 4 });
            }
            Code::Term => self.totals.terms = self.totals.terms.saturating_add(times.most),
            Code::Stack if greatest(a)? > MOST_STACK => return Err(Verdict::NoMemory),
            Code::Stack => {}
            _ => {
                let Some(tag) = frame.array_of(step)? else { return Ok(()) };
                if (self.machine.private & bit(tag) != 0) != (self.unroll == Unroll::Private) {
                    return Ok(());
                }
                let (bytes, is_sure) = (greatest(b)?, is_sure && b.known().is_some());
                if bytes > 0 {
                    (self.sink)(&Access {
                        step: &Step { tag, ..*step },
                        address: a,
                        bytes,
                        is_sure,
                        lasts: &self.lasts,
                        iteration: self.iteration,
                    })?;
                }
            }
        }
        Ok(())
    }
}
