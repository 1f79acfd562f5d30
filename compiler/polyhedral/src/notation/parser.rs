//! The entry points for reading isl's notation.

use std::ops::Range;
use std::str::FromStr;

use super::meaning::Meaning;
use super::syntax::{self, MAX_VARIABLES, Parameters};
use super::{Lexer, Token};
use crate::{Aff, Budget, Error, Map, MultiUnionPwAff, Name, PwAff, Result, Space, UnionMap, UnionPwAff, merge_params};

/// Reads objects in isl's notation, one after another. For a single one, `str::parse` is shorter.
pub struct Parser<'a> {
    pub(crate) lexer: Lexer<'a>,
    budget: &'a Budget,
}

impl<'a> Parser<'a> {
    /// Reads `text`.
    pub fn new(text: &'a str, budget: &'a Budget) -> Parser<'a> {
        Parser::within(text, 0..text.len(), budget)
    }

    /// Reads the bytes `range` of `text`, and locates errors in the whole.
    pub(crate) fn within(text: &'a str, range: Range<usize>, budget: &'a Budget) -> Parser<'a> {
        Parser { lexer: Lexer::new(text, range), budget }
    }

    /// Whether only blanks and comments are left.
    pub fn at_end(&self) -> bool {
        self.lexer.peek() == Token::End
    }

    /// Fails unless [`Parser::at_end`].
    pub fn finish(&self) -> Result<()> {
        if self.at_end() { Ok(()) } else { Err(self.lexer.expected("the end of the input")) }
    }

    /// `[n, m = 0:n] ->`, if that is next.
    fn params(&mut self, outer: &Parameters) -> Result<Parameters> {
        let mut all = outer.clone();
        if !self.lexer.eat("[") {
            return Ok(all);
        }
        let mut names: Vec<Name> = Vec::new();
        while !self.lexer.is_at("]") && (names.is_empty() || self.lexer.eat(",")) {
            let offset = self.lexer.offset();
            let name = Name::from(self.lexer.name()?);
            if names.contains(&name) {
                return Err(self.lexer.error_at(offset, format!("the parameter `{name}` is listed twice")));
            }
            if outer.names.len() + names.len() >= MAX_VARIABLES {
                return Err(self.lexer.error_at(offset, format!("more than {MAX_VARIABLES} variables")));
            }
            names.push(name.clone());
            if self.lexer.eat("=") {
                all.names = merge_params(&outer.names, &names.clone().into());
                let index = all.names.iter().position(|known| *known == name).expect("it has just been added");
                syntax::parameter_range(&mut self.lexer, &mut all, index)?;
            }
        }
        self.lexer.expect("]")?;
        self.lexer.expect("->")?;
        Ok(Parameters { names: merge_params(&outer.names, &names.into()), ..all })
    }

    /// Whether a list of parameters is next, and not one of functions.
    fn is_at_params(&self) -> bool {
        let (mut ahead, mut open) = (self.lexer.clone(), 0);
        while (open > 0 || ahead.is_at("[")) && !ahead.is_at("{") && ahead.peek() != Token::End {
            open += i32::from(ahead.is_at("[")) - i32::from(ahead.is_at("]"));
            ahead.advance();
            if open == 0 {
                return ahead.is_at("->");
            }
        }
        false
    }

    /// `{ clause; ... }`. `visit` gets each clause's meaning, and an error to give if it does not fit.
    fn clauses(
        &mut self,
        params: &Parameters,
        mut visit: impl FnMut(&Meaning, &dyn Fn(&str) -> Error) -> Result<()>,
    ) -> Result<()> {
        self.lexer.expect("{")?;
        while !self.lexer.eat("}") {
            let clause = syntax::clause(&mut self.lexer, params)?;
            if !self.lexer.eat(";") && !self.lexer.is_at("}") {
                return Err(self.lexer.expected("`;` or `}`"));
            }
            let misfit = |message: &str| self.lexer.error_at(clause.offset, message);
            visit(&Meaning::new(&clause, &params.names, &self.lexer, self.budget), &misfit)?;
        }
        Ok(())
    }

    /// Sets and maps in any number of spaces.
    pub fn union_map(&mut self) -> Result<UnionMap> {
        let params = self.params(&Parameters::default())?;
        let mut union = UnionMap::empty(params.names.clone());
        self.clauses(&params, |meaning, _| meaning.map().map(|map| union.add(map)))?;
        Ok(union)
    }

    /// A set or a map in one space. `{ }` is an empty set of parameter values.
    pub fn map(&mut self) -> Result<Map> {
        let params = self.params(&Parameters::default())?;
        let mut all: Option<Map> = None;
        self.clauses(&params, |meaning, misfit| {
            let map = meaning.map()?;
            match &mut all {
                None => all = Some(map),
                Some(all) if all.space().has_same_tuples(map.space()) => {
                    map.into_parts().into_iter().for_each(|part| all.push(part));
                }
                Some(_) => return Err(misfit("expected the same space as before")),
            }
            Ok(())
        })?;
        Ok(all.unwrap_or_else(|| Map::empty(Space::parameters(params.names))))
    }

    /// A function by cases, in one space.
    pub fn pw_aff(&mut self) -> Result<PwAff> {
        let offset = self.lexer.offset();
        let only = <[PwAff; 1]>::try_from(self.union_pw_aff()?.parts);
        only.map(|[only]| only).map_err(|_| self.lexer.error_at(offset, "expected a function on one space"))
    }

    fn aff(&mut self) -> Result<Aff> {
        let offset = self.lexer.offset();
        self.pw_aff()?.as_aff().cloned().ok_or_else(|| self.lexer.error_at(offset, "expected a function without cases"))
    }

    /// A function by cases, in any number of spaces.
    pub fn union_pw_aff(&mut self) -> Result<UnionPwAff> {
        self.functions(&Parameters::default())
    }

    fn functions(&mut self, outer: &Parameters) -> Result<UnionPwAff> {
        let (params, budget) = (self.params(outer)?, self.budget);
        let mut union = UnionPwAff::default();
        self.clauses(&params, |meaning, misfit| {
            let function = meaning.function()?;
            let Some(earlier) = union.parts.iter_mut().find(|part| part.space == function.space) else {
                union.parts.push(function);
                return Ok(());
            };
            for (region, difference) in earlier.sub(&function, budget)?.pieces {
                if !region.is_subset(&difference.zero_set().into(), budget)? {
                    return Err(misfit("this case gives a point a second value"));
                }
            }
            let fresh = function.domain().subtract(&earlier.domain(), budget)?;
            earlier.pieces.extend(function.intersect_domain(&fresh, budget)?.pieces);
            Ok(())
        })?;
        Ok(union)
    }

    /// A bracketed list of functions, such as `[n] -> [{ S[i] -> [(i)] }, { S[i] -> [(n)] }]`.
    pub fn multi_union_pw_aff(&mut self) -> Result<MultiUnionPwAff> {
        let is_bracketed = self.lexer.eat("(");
        let params = if self.is_at_params() { self.params(&Parameters::default())? } else { Parameters::default() };
        let is_bracketed = is_bracketed || self.lexer.eat("(");
        let name = if let Token::Name(_) = self.lexer.peek() { Some(self.lexer.name()?.into()) } else { None };
        self.lexer.expect("[")?;
        let mut members = Vec::new();
        while !self.lexer.is_at("]") && (members.is_empty() || self.lexer.eat(",")) {
            members.push(self.functions(&params)?);
        }
        self.lexer.expect("]")?;
        // isl writes the domain of a list without members after it. A band takes its domain from the tree.
        if is_bracketed {
            if members.is_empty() && self.lexer.eat(":") {
                let params = self.params(&params)?;
                self.clauses(&params, |_, _| Ok(()))?;
            }
            self.lexer.expect(")")?;
        }
        Ok(MultiUnionPwAff { name, members })
    }
}

macro_rules! from_str {
    ($($Type:ty => $rule:ident),*) => {$(
        impl FromStr for $Type {
            type Err = Error;
            fn from_str(text: &str) -> Result<$Type> {
                let budget = Budget::default();
                let mut parser = Parser::new(text, &budget);
                let value = parser.$rule()?;
                parser.finish().map(|()| value)
            }
        }
    )*};
}
from_str!(
    Map => map, UnionMap => union_map, Aff => aff, PwAff => pw_aff, UnionPwAff => union_pw_aff,
    MultiUnionPwAff => multi_union_pw_aff
);
