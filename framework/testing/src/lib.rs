//! A plugin that uses every feature of the framework, and misuses some, for `lit-tests/framework`.

#![forbid(unsafe_code)]

mod arrays;
mod declarations;
mod faults;
mod fixed;
mod interfaces;
mod language;
mod models;
mod rewrites;
mod shapes;

use skewer_framework::{Registry, export_plugin};

fn register(registry: &mut Registry) {
    match std::env::var("SKEWER_TESTING_PLUGIN").as_deref() {
        Ok("panic") => panic!("asked to"),
        Ok("upstream-pass") => drop(registry.pass(skewer_framework::Pass::new("cse", "", |_, _| Ok(())))),
        Ok("upstream-dialect") => drop(registry.dialect(faults::arith_again::DIALECT)),
        Ok("many-casts") => models::register_too_many(registry),
        Ok("no-dialect") => drop(registry.canonicalizer(rewrites::double_by_adding)),
        _ => {
            registry.dialect(shapes::t::DIALECT);
            arrays::register(registry);
            faults::register(registry);
            fixed::register(registry);
            interfaces::register(registry);
            language::register(registry);
            models::register(registry);
            rewrites::register(registry);
        }
    }
}

export_plugin!(register);
