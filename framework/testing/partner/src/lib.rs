//! A second plugin, which asks for the interfaces that `skewer-testing` implements.

#![forbid(unsafe_code)]

#[path = "../../src/declarations.rs"]
mod declarations;

use declarations::{Expand, Price, Priced};
use skewer_framework::interface;
use skewer_framework::prelude::*;

/// `Priced`, as a plugin that is out of date might have it.
#[interface(name = "testing.priced")]
trait Stale {
    fn price(&self, scale: f64) -> u32;
}

fn worded<'ir>(subject: Option<impl Priced<'ir>>) -> String {
    let Some(subject) = subject else { return "none".into() };
    match subject.price("x86", &[2, 4]) {
        _ if subject.is_cheap() => "cheap".into(),
        Price::Free => "free".into(),
        Price::Cycles(count) => format!("{count} cycles"),
        Price::Depends { on, why } => format!("{why} {}", on.iter().map(Type::to_string).collect::<String>()),
    }
}

fn price(ir: &mut Ir<'_>, options: &Options<'_>) -> Result<(), Failed> {
    let is_stale = options.flag("stale", ir)?;
    ir.read(|root| {
        for op in root.find_all::<Op>().into_iter().filter(|op| op.result_count() == 1) {
            if is_stale {
                op.interface::<dyn Stale>().map(|op| op.price(0.5));
            }
            let own = worded(op.interface::<dyn Priced>());
            let ty = worded(op.result(0).ty().interface::<dyn Priced>());
            let dialect = worded(op.context().dialect_interface::<dyn Priced>(op.dialect()));
            op.location().remark(format!("op: {own}, type: {ty}, dialect: {dialect}"));
        }
    });
    Ok(())
}

#[pattern]
fn expand(op: Op<'_>) -> Option<Rewrite<'_>> {
    let op = op.interface::<dyn Expand>()?;
    Some(Rewrite::edit(move |b| {
        let value = op.expand(b, 3);
        b.set_attr(value.defining_op().expect("it is a result"), "expanded", Some(b.context().unit_attr()));
    }))
}

fn register(registry: &mut Registry) {
    registry.pass(Pass::new("test-price", "Ask for prices", price).option("stale", "false", "Ask in an old way"));
    registry.pass(Pass::new("test-expand", "Expand ops", |ir, _| ir.apply_patterns(&[expand]).map(drop)));
}

export_plugin!(register);
