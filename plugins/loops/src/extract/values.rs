//! Reads integer values as affine functions of a nest's counters and parameters.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{AffineMap, IntegerSet, Op, Value, match_op};
use skewer_upstream::affine::{self, EvaluateOp};
use skewer_upstream::arith::{self, CastOp, IntOp, IntPredicate};

use crate::affine_map::{self, PARAMETER_LIMIT, VALUE_LIMIT};
use crate::linear::{Linear, Var};

/// How far to look through the ops that compute a value, so that a long chain cannot exhaust the stack.
const DEEPEST: usize = 48;

/// The most terms in a function that counts as affine.
const LONGEST: usize = 48;

#[derive(Default)]
pub struct Functions<'ir> {
    /// The values that the nest defines.
    pub inside: FxHashSet<Value<'ir>>,
    pub parameters: Vec<Value<'ir>>,
    pub known: FxHashMap<Value<'ir>, Linear>,
    /// For each loop around the scan, a bound on the size of its counter.
    pub counter_sizes: Vec<f64>,
    not_affine: FxHashSet<Value<'ir>>,
    depth: usize,
}

impl<'ir> Functions<'ir> {
    pub fn magnitude(&self, function: &Linear) -> f64 {
        function.magnitude(&|var| {
            if let Var::Dim(depth) = var { self.counter_sizes[depth as usize] } else { PARAMETER_LIMIT as f64 }
        })
    }

    fn is_below(&self, function: &Linear, limit: f64) -> bool {
        function.length() <= LONGEST && self.magnitude(function) < limit
    }

    /// `function`, if computing it in the type of `value` cannot wrap around.
    fn if_fits(&self, function: Linear, value: Value<'ir>) -> Option<Linear> {
        let limit = 2f64.powi(value.ty().bits()? as i32 - 1).min(VALUE_LIMIT);
        self.is_below(&function, limit).then_some(function)
    }

    /// The signed value of `value`.
    pub fn of(&mut self, value: Value<'ir>) -> Option<Linear> {
        if let Some(function) = self.known.get(&value) {
            return Some(function.clone());
        }
        if !value.ty().is_int()
            || value.ty().bits().is_none_or(|bits| !(2..=64).contains(&bits))
            || self.not_affine.contains(&value)
        {
            return None;
        }
        self.depth += 1;
        let is_constant = value.constant().is_some();
        let derived = value.defining_op().filter(|_| self.depth < DEEPEST).and_then(|op| self.derive(op));
        self.depth -= 1;
        let function = derived.or_else(|| {
            (!self.inside.contains(&value) && !is_constant).then(|| {
                self.parameters.push(value);
                Var::Parameter(self.parameters.len() as u32 - 1).into()
            })
        });
        match &function {
            Some(function) => _ = self.known.insert(value, function.clone()),
            None => _ = self.not_affine.insert(value),
        }
        function
    }

    fn derive(&mut self, op: Op<'ir>) -> Option<Linear> {
        let result = op.results().next()?;
        if let Some(constant) = result.constant() {
            return constant.as_int().map(Linear::from).filter(affine_map::is_small);
        }
        let function = match_op!(op {
            affine::Evaluate as apply => self.map(apply.map, &apply.operands).filter(|_| apply.kind == EvaluateOp::Apply)?.pop()?,
            arith::Cast as cast => {
                let widens = cast.input.ty().bits()? <= cast.out.ty().bits()?;
                let input = matches!(cast.kind, CastOp::IndexCast | CastOp::ExtSI | CastOp::TruncI).then(|| self.of(cast.input))??;
                return if widens { Some(input) } else { self.if_fits(input, result) };
            },
            arith::IntBinary as binary => self.binary(binary)?,
            else => return None,
        });
        self.if_fits(function, result)
    }

    fn binary(&mut self, op: arith::IntBinary<'ir>) -> Option<Linear> {
        let constant =
            |value: Value<'ir>| value.constant()?.as_int().filter(|&constant| affine_map::is_small(&constant.into()));
        let divisor = constant(op.rhs).filter(|&divisor| divisor > 0);
        Some(match op.kind {
            IntOp::AddI => self.of(op.lhs)? + &self.of(op.rhs)?,
            IntOp::SubI => self.of(op.lhs)? - &self.of(op.rhs)?,
            IntOp::MulI if constant(op.lhs).or(constant(op.rhs)).is_some() => {
                affine_map::product(&self.of(op.lhs)?, &self.of(op.rhs)?)?
            }
            IntOp::ShLI => {
                let factor = 1 << constant(op.rhs).filter(|places| (0..16).contains(places))?;
                affine_map::scaled(&self.of(op.lhs)?, factor)?
            }
            IntOp::FloorDivSI => divisor.and_then(|divisor| Some(self.of(op.lhs)?.floor_div(divisor)))?,
            IntOp::CeilDivSI => divisor.and_then(|divisor| Some(self.of(op.lhs)?.ceil_div(divisor)))?,
            _ => return None,
        })
    }

    pub fn map(&mut self, map: AffineMap<'ir>, operands: &[Value<'ir>]) -> Option<Vec<Linear>> {
        let results = map
            .results()
            .map(|result| affine_map::read(result, map.dimension_count(), &mut |index| self.of(operands[index])));
        results
            .collect::<Option<Vec<Linear>>>()
            .filter(|results| results.iter().all(|result| self.is_below(result, VALUE_LIMIT)))
    }

    /// The expressions of which `value` is the greatest, or with `least` the least.
    pub fn choices(&mut self, value: Value<'ir>, least: bool) -> Option<Vec<Linear>> {
        let (evaluate, binary) = if least { (EvaluateOp::Min, IntOp::MinSI) } else { (EvaluateOp::Max, IntOp::MaxSI) };
        if self.inside.contains(&value) && self.depth < 4 {
            if let Some(op) = value.producer::<affine::Evaluate>().filter(|op| op.kind == evaluate) {
                return self.map(op.map, &op.operands);
            }
            if let Some(op) = value.producer::<arith::IntBinary>().filter(|op| op.kind == binary) {
                self.depth += 1;
                let both = self.choices(op.lhs, least).zip(self.choices(op.rhs, least));
                self.depth -= 1;
                return both.map(|(left, right)| [left, right].concat());
            }
        }
        Some(vec![self.of(value)?])
    }

    /// The constraints of `set`.
    pub fn set(&mut self, set: IntegerSet<'ir>, operands: &[Value<'ir>]) -> Option<Vec<Linear>> {
        let mut constraints = Vec::new();
        for (expression, is_equality) in set.constraints() {
            let constraint =
                affine_map::read(expression, set.dimension_count(), &mut |index| self.of(operands[index]))?;
            constraints.extend(is_equality.then(|| -&constraint));
            constraints.push(constraint);
        }
        constraints.iter().all(|constraint| self.is_below(constraint, VALUE_LIMIT)).then_some(constraints)
    }

    /// The constraint under which `condition` holds, if it is made before the nest. As a parameter, true is -1.
    pub fn flag(&mut self, condition: Value<'ir>) -> Option<Linear> {
        if self.inside.contains(&condition) {
            return None;
        }
        let number = self.parameters.iter().position(|&known| known == condition).unwrap_or_else(|| {
            self.parameters.push(condition);
            self.parameters.len() - 1
        });
        Some(-Linear::from(Var::Parameter(number as u32)) - 1)
    }

    /// The constraints under which `condition` holds, if it is a conjunction of affine comparisons.
    pub fn condition(&mut self, condition: Value<'ir>) -> Option<Vec<Linear>> {
        let (mut pending, mut constraints) = (vec![condition], Vec::new());
        for _ in 0..DEEPEST {
            let Some(next) = pending.pop() else { return Some(constraints) };
            if let Some(and) = next.producer::<arith::IntBinary>().filter(|op| op.kind == IntOp::AndI) {
                pending.extend([and.lhs, and.rhs]);
                continue;
            }
            let compare = next.producer::<arith::Cmpi>().filter(|_| self.inside.contains(&next))?;
            let excess = self.of(compare.lhs)? - &self.of(compare.rhs)?;
            constraints.extend(match compare.predicate {
                IntPredicate::Eq => vec![-&excess, excess],
                IntPredicate::Sge => vec![excess],
                IntPredicate::Sgt => vec![excess - 1],
                IntPredicate::Sle => vec![-excess],
                IntPredicate::Slt => vec![-excess - 1],
                _ => return None,
            });
        }
        None
    }
}
