//! Runs a program, and checks what its expressions claim.

use skewer_polyhedral::codegen::{Comparison, Condition, Division, Expr, Node, Program};

pub type Call = (String, Vec<i64>);

pub fn trace(program: &Program, parameters: &[(&str, i64)]) -> Vec<Call> {
    let value = |name: &str| parameters.iter().find(|(own, _)| *own == name).expect("every parameter has a value").1;
    let parameters = program.parameters.iter().map(|name| value(name)).collect();
    let mut machine = Machine { parameters, counters: vec![None; 32], calls: Vec::new(), steps: 0 };
    machine.run(&program.body);
    machine.calls
}

struct Machine {
    parameters: Vec<i64>,
    counters: Vec<Option<i64>>,
    calls: Vec<Call>,
    steps: usize,
}

impl Machine {
    fn run(&mut self, block: &[Node]) {
        self.steps += 1;
        assert!(self.steps < 5_000_000, "the loops are far wider than the domain");
        for node in block {
            match node {
                Node::For(the_loop) => {
                    let first = the_loop.lower.iter().map(|bound| self.value(bound)).max().expect("a lower bound");
                    let last = the_loop.upper.iter().map(|bound| self.value(bound)).min().expect("an upper bound");
                    assert!(self.counters[the_loop.depth].is_none() && !the_loop.body.is_empty());
                    for value in (first..=last).step_by(the_loop.stride as usize) {
                        self.counters[the_loop.depth] = Some(value);
                        self.run(&the_loop.body);
                    }
                    self.counters[the_loop.depth] = None;
                }
                Node::If { condition, then, otherwise } => {
                    assert!(!then.is_empty());
                    self.run(if self.holds(condition) { then } else { otherwise });
                }
                Node::Mark { body, .. } => self.run(body),
                Node::Call { statement, arguments } => {
                    let arguments = arguments.iter().map(|argument| self.value(argument)).collect();
                    self.calls.push((statement.to_string(), arguments));
                }
            }
        }
    }

    fn holds(&self, condition: &Condition) -> bool {
        match condition {
            Condition::Compare(Expr::Remainder(operand, modulus), Comparison::Equal, Expr::Constant(0)) => {
                self.value(operand) % modulus == 0
            }
            Condition::Compare(left, Comparison::Equal, right) => self.value(left) == self.value(right),
            Condition::Compare(left, Comparison::AtMost, right) => self.value(left) <= self.value(right),
            Condition::Compare(left, Comparison::AtLeast, right) => self.value(left) >= self.value(right),
            Condition::And(parts) => parts.iter().all(|part| self.holds(part)),
            Condition::Or(parts) => parts.iter().any(|part| self.holds(part)),
        }
    }

    fn value(&self, expr: &Expr) -> i64 {
        match expr {
            Expr::Constant(value) => *value,
            Expr::Parameter(position) => self.parameters[*position],
            Expr::Iterator(depth) => self.counters[*depth].expect("the counter is in scope"),
            Expr::Sum { terms, constant } => {
                constant + terms.iter().map(|(coefficient, term)| coefficient * self.value(term)).sum::<i64>()
            }
            Expr::Divide(division, dividend, divisor) => {
                let dividend = self.value(dividend);
                match division {
                    Division::Floor => assert!(*divisor > 1),
                    Division::Exact => assert_eq!(dividend % divisor, 0, "{expr:?} is not exact"),
                    Division::NonNegative => assert!(dividend >= 0, "{expr:?} has a negative dividend"),
                }
                dividend.div_euclid(*divisor)
            }
            Expr::Remainder(dividend, divisor) => {
                let dividend = self.value(dividend);
                assert!(dividend >= 0, "{expr:?} has a negative dividend");
                dividend % divisor
            }
            Expr::Min(operands) => operands.iter().map(|operand| self.value(operand)).min().expect("operands"),
            Expr::Max(operands) => operands.iter().map(|operand| self.value(operand)).max().expect("operands"),
            Expr::Select(condition, then, otherwise) => {
                self.value(if self.holds(condition) { then } else { otherwise })
            }
        }
    }
}
