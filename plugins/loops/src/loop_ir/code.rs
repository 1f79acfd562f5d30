//! The engine's loops for a schedule, before any tile is cut from them.

use std::rc::Rc;

use index_vec::IndexVec;
use skewer_poly::Tiling;
use skewer_polyhedral::codegen::{self, Comparison, Condition, Expr, Generator};
use skewer_polyhedral::{Budget, Error, Member, Result, ScheduleTree};

use super::{Counted, Selector, Symbols};
use crate::affine_map::PARAMETER_LIMIT;
use crate::linear::{Atom, Linear, Test, Var};
use crate::model::{Annotation, Group, Model, Schedule, StatementId};

/// How large a generated bound may get, so that tile arithmetic on it cannot overflow.
const LARGEST_VALUE: f64 = (1u64 << 50) as f64;

#[derive(Clone, Debug)]
pub enum Code {
    Loop(Loop),
    If { test: Test, then: Vec<Code>, otherwise: Vec<Code> },
    Call(Call),
    Marked(Mark, Vec<Code>),
}

#[derive(Clone, Debug)]
pub enum Mark {
    Tile(Rc<Tile>),
    Group(Rc<Group>),
    Version(usize),
}

/// Counts by one from the greatest of `lower` to the least of `upper`, inclusive.
#[derive(Clone, Debug)]
pub struct Loop {
    pub var: Var,
    pub lower: Vec<Linear>,
    pub upper: Vec<Linear>,
    pub is_independent: bool,
    /// More than 1 only if the iterations are independent.
    pub lanes: i64,
    pub body: Vec<Code>,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub statement: StatementId,
    pub coordinates: Vec<Linear>,
}

/// See [`skewer_poly::Tile`].
#[derive(Clone, Debug)]
pub struct Tile {
    pub tiling: Tiling,
    pub members: Vec<Function>,
    pub sizes: Vec<i64>,
    pub parallel: usize,
    pub threshold: Option<u64>,
    pub grains: Vec<i64>,
    pub in_place: Vec<bool>,
}

/// An affine function of the coordinates, for each statement that has one.
#[derive(Clone, Debug)]
pub struct Function(pub IndexVec<StatementId, Option<Linear>>);

impl Function {
    pub fn at(&self, call: &Call) -> Linear {
        self.0[call.statement].as_ref().expect("a tile's members cover its statements").at(&call.coordinates)
    }

    /// Whether `outer` is the same function for every statement that has this one.
    pub fn is_part_of(&self, outer: &Function) -> bool {
        self.0.iter().zip(&outer.0).all(|(own, other)| own.is_none() || own == other)
    }
}

impl Loop {
    /// The body, if it consists of statements alone.
    pub fn calls(&self) -> Option<Vec<&Call>> {
        self.body.iter().map(|code| if let Code::Call(call) = code { Some(call) } else { None }).collect()
    }

    pub fn constraints(&self) -> Vec<Linear> {
        let var = Linear::from(self.var);
        self.lower
            .iter()
            .map(|low| &var - low)
            .chain(self.upper.iter().map(|high| high - &var))
            .map(without_quotient)
            .collect()
    }

    pub fn counted(&self) -> Counted {
        let (low, high) = self.range();
        Counted::new(self.var, low, high)
    }

    pub fn range(&self) -> (Linear, Linear) {
        (Linear::greatest(self.lower.iter().cloned()), Linear::least(self.upper.iter().cloned()))
    }
}

/// Multiplies out a lone quotient, so that elimination can see the counters inside it.
fn without_quotient(constraint: Linear) -> Linear {
    let quotient =
        constraint.terms().iter().find(|(atom, factor)| matches!(atom, Atom::Floor(..)) && factor.abs() == 1);
    let Some((atom @ Atom::Floor(dividend, divisor @ ..=4096), sign)) = quotient else { return constraint };
    let rest = (&constraint - &(Linear::from(atom.clone()) * *sign)) * *divisor;
    if *sign > 0 { rest + &**dividend } else { rest - &**dividend + (divisor - 1) }
}

/// Has the engine generate the loops of `schedule`.
pub fn generate<'ir>(
    model: &Model<'ir>,
    schedule: &Schedule<'ir>,
    symbols: &mut Symbols<'ir>,
    budget: &Budget,
) -> Result<Vec<Code>> {
    let tree = ScheduleTree { domain: model.domain(), root: schedule.root.clone() };
    let program = Generator::default().tree(&tree, budget)?;
    let parameter = |name| {
        model
            .parameters
            .iter()
            .position(|known| known == name)
            .ok_or_else(|| Error::invalid(format!("'{name}' is no parameter of the nest")))
    };
    let parameters = program.parameters.iter().map(parameter).collect::<Result<_>>()?;
    Reader { model, schedule, symbols, parameters, counters: Vec::new(), tiles: Vec::new() }.block(&program.body, 1)
}

struct Reader<'a, 'ir> {
    model: &'a Model<'ir>,
    schedule: &'a Schedule<'ir>,
    symbols: &'a mut Symbols<'ir>,
    parameters: Vec<usize>,
    /// By depth: the value of the engine's counter, and a bound on its size.
    counters: Vec<(Linear, f64)>,
    tiles: Vec<Rc<Tile>>,
}

impl Reader<'_, '_> {
    fn block(&mut self, nodes: &[codegen::Node], lanes: i64) -> Result<Vec<Code>> {
        let mut block = Vec::new();
        for node in nodes {
            match node {
                codegen::Node::For(the_loop) => block.push(Code::Loop(self.read_loop(the_loop, lanes)?)),
                codegen::Node::If { condition, then, otherwise } => {
                    block.push(Code::If {
                        test: self.test(condition)?,
                        then: self.block(then, lanes)?,
                        otherwise: self.block(otherwise, lanes)?,
                    });
                }
                codegen::Node::Call { statement, arguments } => {
                    block.push(Code::Call(self.call(statement, arguments)?))
                }
                codegen::Node::Mark { name, body } => match self.schedule.annotation(name) {
                    None | Some(Annotation::Versions(_)) => block.extend(self.block(body, lanes)?),
                    Some(Annotation::Group(group)) => {
                        block.push(Code::Marked(Mark::Group(Rc::new(group.clone())), self.block(body, lanes)?));
                    }
                    Some(Annotation::Version(version)) => {
                        let excess = Linear::from(self.selector(version.choice, version.count)) - version.number as i64;
                        let then = vec![Code::Marked(Mark::Version(version.number), self.block(body, lanes)?)];
                        block.push(Code::If { test: Test::all([-&excess, excess]), then, otherwise: Vec::new() });
                    }
                    Some(Annotation::Vectorize(lanes)) => block.extend(self.block(body, (*lanes).into())?),
                    Some(Annotation::Tile(tile)) => {
                        let members = tile.members.iter().map(|member| self.function(member)).collect();
                        let tile = Rc::new(Tile {
                            tiling: tile.tiling,
                            members,
                            sizes: tile.sizes.clone(),
                            parallel: tile.parallel,
                            threshold: tile.threshold,
                            grains: tile.grains.clone(),
                            in_place: tile.in_place.clone(),
                        });
                        self.tiles.push(tile.clone());
                        block.push(Code::Marked(Mark::Tile(tile), self.block(body, 1)?));
                        self.tiles.pop();
                    }
                },
            }
        }
        Ok(block)
    }

    /// The variable that says which of `count` versions runs.
    fn selector(&mut self, choice: usize, count: usize) -> Var {
        let Annotation::Versions(Some(value)) = self.schedule.annotations[choice] else {
            unreachable!("versions that were read have their number")
        };
        let last = count - 1;
        if let Some(known) = self.symbols.selectors.iter().find(|known| (known.value, known.last) == (value, last)) {
            return known.var;
        }
        let var = self.symbols.fresh();
        self.symbols.selectors.push(Selector { var, value, last });
        var
    }

    fn call(&self, name: &str, arguments: &[Expr]) -> Result<Call> {
        let statement =
            self.model.statement_named(name).filter(|&index| self.model.statements[index].depth() == arguments.len());
        let statement = statement.ok_or_else(|| {
            Error::invalid(format!("the nest has no statement '{name}' of {} loops", arguments.len()))
        })?;
        let call = Call { statement, coordinates: self.all(arguments)? };
        let members = self.tiles.iter().flat_map(|tile| &tile.members).map(|member| member.0[statement].as_ref());
        let subscripts = self.model.statements[statement]
            .accesses
            .iter()
            .flat_map(|access| access.subscripts.each().flatten())
            .map(Some);
        for function in members.chain(subscripts) {
            let function = function
                .ok_or_else(|| Error::invalid(format!("a tile's members must be affine functions of '{name}'")))?;
            self.check_size(function.magnitude(&|var| {
                if let Var::Dim(dim) = var {
                    self.size(&call.coordinates[dim as usize])
                } else {
                    PARAMETER_LIMIT as f64
                }
            }))?;
        }
        Ok(call)
    }

    fn function(&self, member: &Member) -> Function {
        let count = self.model.parameters.len() as u32;
        let vars = || (0..count).map(Var::Parameter).chain((0..).map(Var::Dim));
        let linear = |row: Vec<i64>| {
            vars().zip(&row[1..]).map(|(var, &factor)| Linear::from(var) * factor).sum::<Linear>() + row[0]
        };
        Function(self.model.statements.iter().map(|statement| member.row(statement.space()).map(linear)).collect())
    }

    fn read_loop(&mut self, source: &codegen::For, lanes: i64) -> Result<Loop> {
        let var = Var::Dim(source.depth as u32);
        let (mut lower, mut upper) = (self.all(&source.lower)?, self.all(&source.upper)?);
        let size = lower.iter().chain(&upper).map(|bound| self.size(bound)).fold(0.0, f64::max);
        let mut counter = Linear::from(var);
        // A loop with a stride counts its iterations instead, so that any bound can be added to it.
        if source.stride > 1 {
            let first = Linear::greatest(std::mem::replace(&mut lower, vec![0.into()]));
            upper = upper.iter().map(|high| (high - &first).floor_div(source.stride)).collect();
            counter = counter * source.stride + &first;
        }
        self.counters.resize(source.depth, (0.into(), 0.0));
        self.counters.push((counter, if source.stride > 1 { 2.0 * size / source.stride as f64 } else { size }));
        Ok(Loop {
            var,
            lower,
            upper,
            is_independent: source.coincident,
            lanes: if source.coincident { lanes } else { 1 },
            body: self.block(&source.body, 1)?,
        })
    }

    fn size(&self, value: &Linear) -> f64 {
        value.magnitude(&|var| {
            if let Var::Dim(depth) = var { self.counters[depth as usize].1 } else { PARAMETER_LIMIT as f64 }
        })
    }

    fn check_size(&self, size: f64) -> Result<()> {
        (size <= LARGEST_VALUE).then_some(()).ok_or_else(|| Error::invalid("the generated bounds could overflow"))
    }

    fn all(&self, expressions: &[Expr]) -> Result<Vec<Linear>> {
        expressions.iter().map(|expression| self.linear(expression)).collect()
    }

    fn linear(&self, expression: &Expr) -> Result<Linear> {
        let value = match expression {
            Expr::Constant(constant) => (*constant).into(),
            Expr::Parameter(index) => Var::Parameter(self.parameters[*index] as u32).into(),
            Expr::Iterator(depth) => self.counters[*depth].0.clone(),
            Expr::Sum { terms, constant } => {
                let mut sum = self.linear(&Expr::Constant(*constant))?;
                for (factor, term) in terms {
                    let term = self.linear(term)?;
                    self.check_size(self.size(&sum) + self.size(&term) * (*factor as f64).abs())?;
                    sum = sum + &(term * *factor);
                }
                sum
            }
            Expr::Divide(_, dividend, divisor) => self.linear(dividend)?.floor_div(*divisor),
            Expr::Remainder(dividend, divisor) => self.linear(dividend)?.modulo(*divisor),
            Expr::Min(parts) => Linear::least(self.all(parts)?),
            Expr::Max(parts) => Linear::greatest(self.all(parts)?),
            Expr::Select(condition, then, otherwise) => {
                Atom::Select(Rc::new((self.test(condition)?, self.linear(then)?, self.linear(otherwise)?))).into()
            }
        };
        self.check_size(self.size(&value)).map(|()| value)
    }

    fn test(&self, condition: &Condition) -> Result<Test> {
        let all = |parts: &[Condition]| parts.iter().map(|part| self.test(part)).collect::<Result<Vec<Test>>>();
        Ok(match condition {
            Condition::And(parts) => Test::All(all(parts)?),
            Condition::Or(parts) => Test::Any(all(parts)?),
            Condition::Compare(left, comparison, right) => {
                let excess = self.linear(left)? - &self.linear(right)?;
                match comparison {
                    Comparison::AtLeast => Test::NonNegative(excess),
                    Comparison::AtMost => Test::NonNegative(-excess),
                    Comparison::Equal => Test::All(vec![Test::NonNegative(-&excess), Test::NonNegative(excess)]),
                }
            }
        })
    }
}
