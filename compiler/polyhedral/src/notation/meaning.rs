//! From the syntax tree of a clause to sets and functions.

use std::rc::Rc;

use super::Lexer;
use super::syntax::{Clause, Kind, Node};
use crate::{Aff, BasicSet, Budget, Error, Int, Map, Params, PwAff, Rational, Result, Set, Space, Tuple, row};

/// Evaluates in one flat space that holds every variable of the clause.
pub(super) struct Meaning<'a> {
    clause: &'a Clause,
    space: Space,
    lexer: &'a Lexer<'a>,
    budget: &'a Budget,
}

impl<'a> Meaning<'a> {
    pub(super) fn new(clause: &'a Clause, params: &Params, lexer: &'a Lexer<'a>, budget: &'a Budget) -> Meaning<'a> {
        let space = Space::set(params.clone(), Tuple::anonymous(clause.n_vars - params.len()));
        Meaning { clause, space, lexer, budget }
    }

    fn error(&self, node: &Node, message: &str) -> Error {
        self.lexer.error_at(node.offset, message)
    }

    /// The points that meet the conditions, and whose first `dimensions` are as the tuples say.
    fn points(&self, dimensions: usize) -> Result<Set> {
        let mut points = Set::universe(self.space.clone());
        for (index, entry) in self.clause.entries[..dimensions].iter().enumerate() {
            if let Some(entry) = entry {
                let variable = Aff::variable(self.space.clone(), self.space.n_params() + index);
                let equal = self.compare("=", &variable.into(), &self.value(entry)?)?;
                points = points.intersect(&equal, self.budget)?;
            }
        }
        self.clause
            .conditions
            .iter()
            .try_fold(points, |points, condition| points.intersect(&self.set(condition)?, self.budget))
    }

    pub(super) fn map(&self) -> Result<Map> {
        let mut tuples = self.clause.tuples.clone();
        let range = tuples.pop();
        let vars: Vec<usize> = (0..self.clause.n_vars).collect();
        Ok(self.points(self.clause.entries.len())?.remap(self.space.with_tuples(tuples.pop(), range), &vars))
    }

    /// The last tuple as a function of the one before it, or of the parameters.
    pub(super) fn function(&self) -> Result<PwAff> {
        let misshapen = || self.lexer.error_at(self.clause.offset, "expected a function, such as `S[i] -> [(i + 1)]`");
        let ([domain @ .., range], [.., Some(entry)]) = (&self.clause.tuples[..], &self.clause.entries[..]) else {
            return Err(misshapen());
        };
        let space = self.space.with_tuples(None, domain.first().cloned());
        let (value, points) = (self.value(entry)?, self.points(space.n_out())?);
        let function = value.intersect_domain(&points, self.budget)?;
        let output = 1 + space.n_vars();
        let uses_output =
            |(set, aff): &(Set, Aff)| aff.involves(output) || set.parts().iter().any(|part| part.involves(output));
        if range.len() != 1 || function.pieces.iter().any(uses_output) {
            return Err(misshapen());
        }
        let vars: Vec<usize> = (0..self.clause.n_vars).collect();
        let narrow = |(set, aff): &(Set, Aff)| (set.remap(space.clone(), &vars), aff.remap(space.clone(), &vars));
        Ok(PwAff { pieces: function.pieces.iter().map(narrow).collect(), space })
    }

    fn set(&self, node: &Node) -> Result<Set> {
        let universe = || Set::universe(self.space.clone());
        match &node.kind {
            Kind::Exists(vars, body) => self.set(body)?.eliminate(vars.clone(), self.budget),
            Kind::Apply("and", operands) => {
                operands.iter().try_fold(universe(), |all, operand| all.intersect(&self.set(operand)?, self.budget))
            }
            Kind::Apply("or", operands) => {
                let mut any = Set::empty(self.space.clone());
                for operand in operands {
                    self.budget.spend(any.parts().len() as u64)?;
                    self.set(operand)?.into_parts().into_iter().for_each(|part| any.push(part));
                }
                Ok(any)
            }
            Kind::Apply("not", operands) => self.set(&operands[0])?.complement(self.budget),
            Kind::Apply(comparison @ ("<=" | "<" | ">=" | ">" | "=" | "!="), sides) => {
                let (lefts, rights) = (self.values(&sides[0])?, self.values(&sides[1])?);
                let mut pairs = lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right)));
                pairs.try_fold(universe(), |all, (left, right)| {
                    all.intersect(&self.compare(comparison, left, right)?, self.budget)
                })
            }
            Kind::Apply(order @ ("<<" | "<<=" | ">>" | ">>="), sides) => {
                let (lefts, rights) = (self.values(&sides[0])?, self.values(&sides[1])?);
                if lefts.len() != rights.len() {
                    return Err(self.error(node, "a lexicographic comparison needs lists of one length"));
                }
                let (mut holds, mut tied) = (Set::empty(self.space.clone()), universe());
                for (left, right) in lefts.iter().zip(&rights) {
                    holds = holds.union(&tied.intersect(&self.compare(&order[..1], left, right)?, self.budget)?)?;
                    tied = tied.intersect(&self.compare("=", left, right)?, self.budget)?;
                }
                if order.ends_with('=') { holds.union(&tied) } else { Ok(holds) }
            }
            _ => Err(self.error(node, "expected a condition, found an expression")),
        }
    }

    fn compare(&self, comparison: &str, left: &PwAff, right: &PwAff) -> Result<Set> {
        let mut holds = Set::empty(self.space.clone());
        for (region, excess) in left.sub(right, self.budget)?.pieces {
            let cases: Vec<BasicSet> = match comparison {
                ">=" => vec![excess.nonnegative_set()],
                ">" => vec![excess.positive_set()],
                "<=" => vec![excess.neg().nonnegative_set()],
                "<" => vec![excess.neg().positive_set()],
                "=" => vec![excess.zero_set()],
                _ => vec![excess.neg().positive_set(), excess.positive_set()],
            };
            holds = holds.union(&region.intersect(&Set::from_parts(self.space.clone(), cases), self.budget)?)?;
        }
        // `i <= min(a, b)` is one conjunction, although its cases are two.
        if left.pieces.len() * right.pieces.len() > 1 { holds.coalesce(self.budget) } else { Ok(holds) }
    }

    fn values(&self, node: &Node) -> Result<Vec<PwAff>> {
        match &node.kind {
            Kind::Apply(",", items) => items.iter().map(|item| self.value(item)).collect(),
            _ => Ok(vec![self.value(node)?]),
        }
    }

    fn value(&self, node: &Node) -> Result<PwAff> {
        self.budget.spend_rows(4, self.clause.n_vars)?;
        let (operator, operands) = match &node.kind {
            Kind::Number(number) => return Ok(Aff::constant(self.space.clone(), number.clone()).into()),
            Kind::Variable(var) => return Ok(Aff::variable(self.space.clone(), *var).into()),
            Kind::Apply(operator, operands) => (*operator, &operands[..]),
            Kind::Exists(..) => ("exists", &[][..]),
        };
        match (operator, operands) {
            ("+", _) => self.fold(operands, PwAff::add),
            ("min", _) => self.fold(operands, PwAff::min),
            ("max", _) => self.fold(operands, PwAff::max),
            ("-", [operand]) => Ok(self.value(operand)?.map(Aff::neg)),
            ("floor", [operand]) => Ok(self.value(operand)?.map(Aff::floor)),
            ("ceil", [operand]) => Ok(self.value(operand)?.map(Aff::ceil)),
            ("*", [left, right]) => self.product(node, self.value(left)?, self.value(right)?),
            ("/" | "//" | "floord" | "ceild" | "%" | "mod", [left, right]) => self.quotient(operator, left, right),
            ("?", [condition, then, otherwise]) => {
                let condition = self.set(condition)?;
                let mut choice = self.value(then)?.intersect_domain(&condition, self.budget)?;
                let rest = condition.complement(self.budget)?;
                choice.pieces.extend(self.value(otherwise)?.intersect_domain(&rest, self.budget)?.pieces);
                Ok(choice)
            }
            ("floor" | "ceil", _) => Err(self.error(node, &format!("`{operator}` takes one argument"))),
            ("floord" | "ceild", _) => Err(self.error(node, &format!("`{operator}` takes two arguments"))),
            (",", _) => Err(self.error(node, "expected one expression, found a list")),
            _ => Err(self.error(node, "expected an expression, found a condition")),
        }
    }

    fn fold(&self, operands: &[Rc<Node>], combine: fn(&PwAff, &PwAff, &Budget) -> Result<PwAff>) -> Result<PwAff> {
        operands[1..]
            .iter()
            .try_fold(self.value(&operands[0])?, |sum, next| combine(&sum, &self.value(next)?, self.budget))
    }

    fn product(&self, node: &Node, left: PwAff, right: PwAff) -> Result<PwAff> {
        let (factor, other) = match (constant(&left), constant(&right)) {
            (Some(factor), _) => (factor, right),
            (_, Some(factor)) => (factor, left),
            _ => return Err(self.error(node, "this product is not affine: one factor must be a constant")),
        };
        self.budget.spend(factor.numerator.weight() as u64)?;
        Ok(other.map(|aff| aff.scale(&factor.numerator).divide(&factor.denominator)))
    }

    fn quotient(&self, operator: &str, left: &Node, right: &Node) -> Result<PwAff> {
        let is_allowed = |divisor: &Int| divisor.is_positive() || (operator == "/" && !divisor.is_zero());
        let divisor = self.value(right)?.as_aff().and_then(Aff::as_constant).filter(is_allowed);
        let divisor = divisor.ok_or_else(|| self.error(right, "the divisor must be a positive integer constant"))?;
        Ok(self.value(left)?.map(|aff| match operator {
            "/" => aff.divide(&divisor),
            "//" | "floord" => aff.divide(&divisor).floor(),
            "ceild" => aff.divide(&divisor).ceil(),
            _ => aff.modulo(&divisor),
        }))
    }
}

fn constant(value: &PwAff) -> Option<Rational> {
    let aff = value.as_aff().filter(|aff| row::is_zero(&aff.numerator()[1..]))?;
    Some(Rational::new(aff.numerator()[0].clone(), aff.denominator().clone()))
}
