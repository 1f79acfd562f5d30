//! Aggregates, hand-written syntax, symbols from patterns, state, typed options and points of the pipeline.

use std::cell::Cell;

use skewer_framework::prelude::*;
use skewer_framework::{Aggregate, Parser, Point, Printer, Setting, Syntax};
use skewer_upstream::{arith, func};

use tuple::{Get, Log, Make, Of, Span};

/// Tuples.
#[dialect(uses("func"))]
#[allow(dead_code, reason = "only the printer reads some fields")]
#[allow(clippy::self_named_constructors, reason = "the type is called `of`")]
pub mod tuple {
    use skewer_framework::Aggregate;

    /// Any number of values, written as `!tuple.of<i32 * f32>`.
    #[type_def(implements(Aggregate))]
    pub struct Of<'ir> {
        pub types: Vec<Type<'ir>>,
    }

    /// Written as `#tuple.span<1 to 5>`, and in `tuple.log` as `1 to 5`.
    #[attr_def]
    pub struct Span {
        pub first: i64,
        pub last: i64,
    }

    /// Makes a tuple.
    #[op(pure, syntax = "`(` $values `)` `:` functional_type($values, $out)")]
    pub struct Make<'ir> {
        pub values: Operands<'ir>,
        pub out: Output<'ir, Of<'ir>>,
    }

    /// Reads a value.
    #[op(pure, syntax = "$tuple `[` $place `]` `:` type($tuple) `->` type($out)")]
    pub struct Get<'ir> {
        pub tuple: Operand<'ir, Of<'ir>>,
        pub place: u32,
        pub out: Output<'ir>,
    }

    /// Calls `@log`, which need not be declared.
    #[op(syntax = "$value `in` $span `:` type($value)")]
    pub struct Log<'ir> {
        pub value: Operand<'ir>,
        #[custom]
        pub span: Span,
    }
}

impl<'ir> Aggregate<'ir> for Of<'ir> {
    fn parts(&self) -> Vec<Type<'ir>> {
        self.types.clone()
    }
}

impl<'ir> Syntax<'ir> for Of<'ir> {
    fn parse(parser: &mut Parser<'ir>) -> Result<Self, Failed> {
        let mut types = Vec::new();
        while if types.is_empty() { !parser.take("nothing") } else { parser.take("*") } {
            types.push(parser.ty()?);
        }
        Ok(Self { types })
    }

    fn print(&self, printer: &mut Printer<'ir>) {
        match self.types.split_first() {
            Some((&first, rest)) => rest.iter().fold(printer.ty(first), |printer, &ty| printer.literal(" * ").ty(ty)),
            None => printer.literal("nothing"),
        };
    }
}

impl<'ir> Syntax<'ir> for Span {
    fn parse(parser: &mut Parser<'ir>) -> Result<Self, Failed> {
        let first = parser.integer()?;
        assert!(first != 13, "unlucky");
        parser.expect("to")?;
        Ok(Self { first, last: parser.integer()? })
    }

    fn print(&self, printer: &mut Printer<'ir>) {
        printer.integer(self.first).literal(" to ").integer(self.last);
    }
}

#[pattern]
fn lower_make(op: Make<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::replace(move |b| b.join(&op.values, op.out.ty())))
}

#[pattern]
fn lower_get(op: Get<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::replace(move |b| b.split(op.tuple)[op.place as usize]))
}

#[pattern]
fn lower_log(op: Log<'_>) -> Option<Rewrite<'_>> {
    let ty = op.op.context().function(&[op.value.ty()], &[]);
    op.op.lookup_symbol("log").is_none_or(|known| known.callable_type() == Some(ty)).then(|| {
        Rewrite::replace(move |b| {
            func::declare(b, "log", ty);
            func::call(b, "log", &[op.value], &[]);
        })
    })
}

const LIMIT: Setting<i64> = Setting::new("limit", 100, "The largest constant");
const ONCE: Setting<bool> = Setting::new("once", false, "Clamp only one constant");

struct Clamp {
    limit: i64,
    turns: Cell<usize>,
}

#[pattern]
fn clamp<'ir>(op: arith::Constant<'ir>, state: &Clamp) -> Option<Rewrite<'ir>> {
    let limit = state.limit;
    op.value.as_int().filter(|&value| value > limit)?;
    state.turns.set(state.turns.get().checked_sub(1)?);
    Some(Rewrite::replace(move |b| arith::int(b, op.out.ty(), limit)))
}

fn clamp_constants(ir: &mut Ir<'_>, options: &Options<'_>) -> Result<(), Failed> {
    let turns = Cell::new(if ONCE.get(options, ir)? { 1 } else { usize::MAX });
    let state = Clamp { limit: LIMIT.get(options, ir)?, turns };
    ir.with_state(state, |ir| ir.apply_patterns(&[clamp]).map(drop))
}

/// Says which dialects the module has, or with `harm` takes the end off each function.
fn look(ir: &mut Ir<'_>, options: &Options<'_>) -> Result<(), Failed> {
    let harms = options.flag("harm", ir)?;
    ir.edit(|root, b| {
        let dialects: std::collections::BTreeSet<&str> = root.find_all().into_iter().map(Op::dialect).collect();
        eprintln!("{}: {}", options.text("name"), Vec::from_iter(dialects).join(" "));
        root.find_all::<func::Return>().iter().filter(|_| harms).for_each(|end| b.erase(end.op));
        Ok(())
    })
}

pub fn register(registry: &mut Registry) {
    registry.dialect(tuple::DIALECT).lowering(lower_make).lowering(lower_get).lowering(lower_log);
    registry.pass(Pass::new("test-clamp", "Clamp constants", clamp_constants).setting(&LIMIT).setting(&ONCE));
    registry.pass(Pass::new("test-look", "List dialects", look).option("name", "", "").option("harm", "false", ""));
    match std::env::var("SKEWER_TESTING_PLUGIN").as_deref() {
        Ok("points") => {
            registry.passes_at(Point::Optimized, "test-look{name=optimized}");
            registry.passes_at(Point::Buffers, "test-look{name=buffers}");
            registry
                .passes_at(Point::Source, "test-look{name=first}")
                .passes_at(Point::Source, "test-look{name=second}");
        }
        Ok("harm") => _ = registry.passes_at(Point::Buffers, "test-look{harm}"),
        _ => {}
    }
}
