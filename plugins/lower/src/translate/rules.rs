//! Finds the rule for an op, with one lookup of its name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use skewer_framework::Op;

use super::{Translator, affine, arith, asynchronous, cf, complex, func, llvm, math, memref, passthrough, scf, vector};
use crate::Result;

pub(super) type Translate = for<'unit, 'ir> fn(&Translator<'unit, 'ir>, Op<'ir>) -> Result;

/// How to translate the ops of one typed view.
pub(super) struct Rule {
    pub names: &'static [&'static str],
    pub translate: Translate,
}

/// Declares a module's `RULES`. The arms read as those of `match_op!`, and `first` runs before each of them.
macro_rules! rules {
    (|$translator:ident, $op:ident| { $($arms:tt)* }) => {
        rules!(|$translator, $op| first (), { $($arms)* });
    };
    (|$translator:ident, $op:ident| first $first:expr, { $($kind:path as $view:pat => $arm:expr,)* }) => {
        #[allow(unused_variables, reason = "not every arm needs the translator")]
        pub(in crate::translate) const RULES: &[crate::translate::rules::Rule] = &[$(crate::translate::rules::Rule {
            names: <$kind as skewer_framework::TypedOp>::NAMES,
            translate: |$translator, $op| {
                _ = $first;
                let $view: $kind = crate::translate::view($op)?;
                $arm
            },
        }),*];
    };
}
pub(super) use rules;

const ALL: [&[Rule]; 14] = [
    affine::RULES,
    arith::RULES,
    asynchronous::RULES,
    cf::RULES,
    complex::RULES,
    func::RULES,
    llvm::RULES,
    math::RULES,
    memref::RULES,
    memref::views::RULES,
    passthrough::RULES,
    scf::RULES,
    vector::RULES,
    vector::rearrange::RULES,
];

fn by_name() -> impl Iterator<Item = (&'static str, Translate)> {
    ALL.into_iter().flatten().flat_map(|rule| rule.names.iter().map(|&name| (name, rule.translate)))
}

pub(super) fn find(op: Op<'_>) -> Option<Translate> {
    static TABLE: LazyLock<FxHashMap<&str, Translate>> = LazyLock::new(|| by_name().collect());
    TABLE.get(op.name()).copied()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_op_has_two_rules() {
        let mut names: Vec<&str> = super::by_name().map(|(name, _)| name).collect();
        names.sort_unstable();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
