//! The leaves: statement calls, and loops over whatever the schedule leaves open.

use super::guards::under;
use super::{Guarded, Item, Items, Scanner, Scope, classes};
use crate::codegen::algebra::{Quotient, Row};
use crate::codegen::ast::{Block, Expr, Node};
use crate::codegen::prepare::{Dimension, is_exactly_empty};
use crate::{LoopType, Result};

impl<'s> Scanner<'s> {
    pub(super) fn leaf(&mut self, items: Items<'s>, scope: Scope<'_, 's>, out: &mut Vec<Guarded>) -> Result<()> {
        let depth = scope.depth;
        let is_complete = |item: &Item| item.piece.levels.len() == depth + 1;
        let share_code = |left: &Item, right: &Item| {
            left.piece.statement == right.piece.statement
                && is_complete(left) == is_complete(right)
                && (scope.loop_type == LoopType::Atomic
                    || left.is_twin_of(right, depth, depth + 1)
                    || (is_complete(left) && self.arguments(left) == self.arguments(right)))
        };
        let start = out.len();
        for class in classes(items, share_code) {
            if is_complete(&class[0]) {
                self.guarded(class, scope, out, |scanner, items, scope| {
                    scanner.call(&items, scope).map(Guarded::from)
                })?;
            } else {
                let loop_type = if scope.loop_type == LoopType::Atomic { LoopType::Atomic } else { LoopType::Default };
                self.dimension(&Dimension { loop_type, ..Dimension::default() }, class, scope, out)?;
            }
        }
        // Nothing here is ordered, so equal guards can come together and share a test.
        let entries = classes(out.drain(start..), |left, right| left.guard == right.guard);
        out.extend(entries.into_iter().flatten());
        Ok(())
    }

    fn arguments(&self, item: &Item) -> Vec<Quotient> {
        let resolve = |argument| self.symbols.substitute_in_quotient(argument, &|var| self.value(var));
        item.piece.arguments.iter().map(resolve).collect()
    }

    /// One call for the pieces of one statement, of which several may have an instance at this time.
    fn call(&self, items: &[Item<'s>], scope: Scope<'_, 's>) -> Result<Block> {
        let variants = items.iter().map(|item| (self.arguments(item), item));
        let mut variants: Vec<(Vec<Quotient>, Vec<&Item>)> = classes(variants, |left, right| left.0 == right.0)
            .into_iter()
            .map(|class| (class[0].0.clone(), class.into_iter().map(|variant| variant.1).collect()))
            .collect();
        let guards = |items: &[&Item]| items.iter().map(|item| item.guard(scope.depth)).collect::<Vec<Vec<Row>>>();
        let mut block = Vec::new();
        while let Some((arguments, mut covered)) = variants.pop() {
            let mut arguments = self.argument_exprs(&arguments, scope)?;
            // Variants that never run together share the call, and select its arguments.
            while let Some((own, items)) = variants.pop() {
                if !self.never_together(&items, &covered, scope)? {
                    variants.push((own, items));
                    break;
                }
                let own = self.argument_exprs(&own, scope)?;
                arguments = match self.any_of(guards(&items), scope.facts)? {
                    None => own,
                    Some(condition) => {
                        let select = |(own, other): (Expr, Expr)| match own == other {
                            true => own,
                            false => Expr::Select(Box::new(condition.clone()), Box::new(own), Box::new(other)),
                        };
                        own.into_iter().zip(arguments).map(select).collect()
                    }
                };
                covered.splice(..0, items);
            }
            let cases = guards(&covered);
            let condition = if cases.iter().any(Vec::is_empty) { None } else { self.any_of(cases, scope.facts)? };
            let statement = covered[0].name().into();
            block.splice(..0, under(condition, vec![Node::Call { statement, arguments }]));
        }
        Ok(block)
    }

    fn argument_exprs(&self, arguments: &[Quotient], scope: Scope<'_, 's>) -> Result<Vec<Expr>> {
        arguments.iter().map(|argument| self.builder(scope.facts).quotient(argument)).collect()
    }

    fn never_together(&self, left: &[&Item], right: &[&Item], scope: Scope) -> Result<bool> {
        for (own, other) in left.iter().flat_map(|own| right.iter().map(move |other| (own, other))) {
            let both = scope.facts.with(own.rows().chain(other.rows()));
            if !both.is_empty() && !is_exactly_empty(both.known(), self.symbols)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
