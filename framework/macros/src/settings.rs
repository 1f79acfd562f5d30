//! What `#[op(...)]` says.

use syn::{Attribute, LitStr};

use crate::support::{each_entry, paths_in};

/// The words that `#[op(...)]` takes, each with the words that it implies.
const TRAITS: &[(&str, &[&str])] = &[
    ("pure", &[]),
    ("effectless", &[]),
    ("reads", &[]),
    ("writes", &[]),
    ("allocates", &[]),
    ("recursive_effects", &[]),
    ("terminator", &[]),
    ("branch", &["terminator", "pure"]),
    ("returns", &["terminator", "pure"]),
    ("commutative", &[]),
    ("isolated", &[]),
    ("no_terminator", &[]),
    ("constant", &["pure"]),
    ("symbol", &[]),
    ("function", &["symbol", "isolated"]),
    ("call", &[]),
    ("symbol_table", &[]),
    ("loop_like", &[]),
    ("affine_scope", &[]),
    ("ods", &[]),
];

/// The entries of `#[op(...)]`.
#[derive(Clone, Default)]
pub struct Settings {
    pub name: Option<String>,
    pub syntax: Option<LitStr>,
    pub same_type: bool,
    pub traits: Vec<&'static str>,
    pub interfaces: Vec<syn::Path>,
}

impl Settings {
    pub fn parse(attribute: &Attribute) -> syn::Result<Self> {
        let mut settings = Self::default();
        each_entry(attribute, |entry| {
            let word = entry.path.require_ident()?.to_string();
            match (word.as_str(), TRAITS.iter().find(|(known, _)| *known == word)) {
                ("name", _) => settings.name = Some(entry.value()?.parse::<LitStr>()?.value()),
                ("syntax", _) => settings.syntax = Some(entry.value()?.parse()?),
                ("implements", _) => settings.interfaces.extend(paths_in(&entry)?),
                ("same_type", _) => settings.same_type = true,
                (_, Some((known, implied))) => settings.traits.extend([known].into_iter().chain(*implied)),
                (_, None) => {
                    let known: Vec<&str> = TRAITS.iter().map(|(known, _)| *known).collect();
                    return Err(entry.error(format!(
                        "`{word}` is not one of: name, syntax, same_type, implements, {}",
                        known.join(", ")
                    )));
                }
            }
            Ok(())
        })?;
        Ok(settings)
    }
}
