//! Writing isl's notation. What is written reads back as the same points.

use std::fmt::{self, Debug, Display, Formatter};

use crate::{
    Aff, BasicMap, Divs, Int, Map, MultiAff, MultiUnionPwAff, Params, PwAff, PwMultiAff, Space, Tuple, UnionMap,
    UnionPwAff, merge_params, row,
};

/// The text of each column, the constant's being empty.
struct Names(Vec<String>);

impl Names {
    fn new(space: &Space, divs: &Divs) -> Names {
        let fresh = |prefix: char, index: usize| {
            let mut name = format!("{prefix}{index}");
            while space.params.iter().any(|param| **param == *name) {
                name.push('\'');
            }
            name
        };
        let mut names = Names(vec![String::new()]);
        names.0.extend(space.params.iter().map(|param| param.to_string()));
        names.0.extend((0..space.n_in()).map(|index| fresh('i', index)));
        names.0.extend((0..space.n_out()).map(|index| fresh(if space.is_map() { 'o' } else { 'i' }, index)));
        for div in 0..divs.len() {
            names.0.push(format!("floor({}/{})", names.operand(divs.numerator(div)), divs.denominator(div)));
        }
        names
    }

    /// The terms that are added, then those that are subtracted, then the constant.
    fn sum(&self, row: &[Int]) -> String {
        let columns = |sign: i32| (1..row.len()).filter(move |&column| row[column].signum() == sign);
        let mut text = String::new();
        for column in columns(1).chain(columns(-1)).chain((!row[0].is_zero()).then_some(0)) {
            text += match (text.is_empty(), row[column].is_negative()) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            if column == 0 || !row[column].is_unit() {
                text += &row[column].abs().to_string();
                text += if self.0[column].ends_with(')') { "*" } else { "" };
            }
            text += &self.0[column];
        }
        if text.is_empty() { "0".into() } else { text }
    }

    fn operand(&self, row: &[Int]) -> String {
        let text = self.sum(row);
        if self.0.contains(&text) { text } else { format!("({text})") }
    }

    /// The last term of `row`, made positive, and the value that makes the row zero.
    fn solved(&self, row: &[Int], column: usize) -> (String, Vec<Int>) {
        let mut term = row::zero(column + 1);
        term[column] = row[column].abs();
        let mut value = if row[column].is_positive() { row::negated(row) } else { row.to_vec() };
        value[column] = Int::ZERO;
        (self.sum(&term), value)
    }

    fn equality(&self, row: &[Int], divs: &Divs) -> String {
        let Some(column) = row::last_nonzero(row).filter(|&column| column > 0) else {
            return row[0].is_zero().to_string();
        };
        let (term, mut value) = self.solved(row, column);
        match column.checked_sub(divs.column(0)) {
            Some(div) if value == divs.numerator(div) && row[column].abs() == *divs.denominator(div) => {
                let residue = (-std::mem::take(&mut value[0])).mod_floor(divs.denominator(div));
                format!("{} mod {} = {residue}", self.operand(&value), divs.denominator(div))
            }
            _ => format!("{term} = {}", self.sum(&value)),
        }
    }

    /// Each inequality as a bound on its last term; a lower and an upper bound on one term make a chain.
    fn inequalities(&self, rows: Vec<&[Int]>) -> Vec<String> {
        let last = |row: &[Int]| row::last_nonzero(row).unwrap_or(0);
        let mut rows = rows;
        rows.sort_by_key(|row| (last(row), row[last(row)].is_negative()));
        let mut texts = Vec::new();
        while !rows.is_empty() {
            let row = rows.remove(0);
            let column = last(row);
            if column == 0 {
                texts.push((!row[0].is_negative()).to_string());
                continue;
            }
            let (term, _) = self.solved(row, column);
            let upper =
                rows.iter().position(|other| last(other) == column && other[column].is_negation_of(&row[column]));
            let (bound, strict) = self.bound(row, column);
            texts.push(match upper {
                Some(upper) => {
                    let (high, high_strict) = self.bound(rows.remove(upper), column);
                    format!("{bound} <{strict} {term} <{high_strict} {high}")
                }
                None => format!("{term} {}{strict} {bound}", if row[column].is_positive() { '>' } else { '<' }),
            });
        }
        texts
    }

    /// A bound, and `=` unless the strict form saves its constant.
    fn bound(&self, row: &[Int], column: usize) -> (String, &'static str) {
        let (_, mut value) = self.solved(row, column);
        let is_strict = row[0] == -1 && !row::is_zero(&value[1..]);
        if is_strict {
            value[0] = Int::ZERO;
        }
        (self.sum(&value), if is_strict { "" } else { "=" })
    }

    fn conditions<'a>(&self, equalities: impl DoubleEndedIterator<Item = &'a [Int]>, map: &BasicMap) -> Vec<String> {
        let mut texts: Vec<String> = equalities.rev().map(|row| self.equality(row, map.divs())).collect();
        texts.extend(self.inequalities(map.inequalities().rows().collect()));
        texts
    }
}

fn tuple_text(tuple: &Tuple, entries: &[String]) -> String {
    let inside = match tuple.as_pair() {
        Some((first, second)) => {
            format!("{} -> {}", tuple_text(first, entries), tuple_text(second, &entries[first.len()..]))
        }
        None => entries[..tuple.len()].join(", "),
    };
    format!("{}[{inside}]", tuple.name().unwrap_or_default())
}

fn tuples_text(space: &Space, entries: &[String]) -> String {
    let domain = space.domain.iter().map(|tuple| tuple_text(tuple, entries));
    let range = space.range.iter().map(|tuple| tuple_text(tuple, &entries[space.n_in()..]));
    domain.chain(range).collect::<Vec<_>>().join(" -> ")
}

fn plain_tuples_text(space: &Space) -> String {
    tuples_text(space, &Names::new(space, &Divs::new(space.n_vars())).0[space.in_column(0)..])
}

fn with_conditions(head: String, conditions: &str) -> String {
    match (head.is_empty(), conditions.is_empty()) {
        (false, true) => head,
        _ => format!("{head} : {conditions}").trim().to_string(),
    }
}

/// One conjunction. A dimension that only its own equality mentions is written as its value.
fn clause(map: &BasicMap) -> String {
    let (space, names) = (map.space(), Names::new(map.space(), map.divs()));
    let mut entries = names.0[..map.divs().column(0)].to_vec();
    let mut equalities = Vec::new();
    for equality in map.equalities().rows() {
        let column = row::last_nonzero(equality).unwrap_or(0);
        let mentions = map.constraints.rows().chain(map.divs().numerators.rows()).filter(|row| !row[column].is_zero());
        if (space.in_column(0)..entries.len()).contains(&column) && equality[column].is_unit() && mentions.count() == 1
        {
            entries[column] = names.sum(&names.solved(equality, column).1);
        } else {
            equalities.push(equality);
        }
    }
    let conditions = names.conditions(equalities.into_iter(), map).join(" and ");
    with_conditions(tuples_text(space, &entries[space.in_column(0)..]), &conditions)
}

fn clauses(map: &Map) -> Vec<String> {
    if map.is_plainly_empty() {
        return vec![with_conditions(plain_tuples_text(map.space()), "false")];
    }
    map.parts().iter().map(clause).collect()
}

fn expression(aff: &Aff) -> String {
    let names = Names::new(aff.space(), aff.divs());
    match aff.denominator().is_one() {
        true => format!("({})", names.sum(aff.numerator())),
        false => format!("({}/{})", names.operand(aff.numerator()), aff.denominator()),
    }
}

/// `domain -> value : conditions`, for the points of any of `regions`.
fn case(domain: &Space, value: String, regions: &[BasicMap]) -> String {
    let conjunction = |region: &BasicMap| {
        Names::new(region.space(), region.divs()).conditions(region.equalities().rows(), region).join(" and ")
    };
    let conditions = match regions {
        [] => "false".to_string(),
        [only] => conjunction(only),
        _ if regions.iter().any(BasicMap::is_plainly_universe) => String::new(),
        _ => regions.iter().map(|region| format!("({})", conjunction(region))).collect::<Vec<_>>().join(" or "),
    };
    let head = if domain.is_params() { value } else { format!("{} -> {value}", plain_tuples_text(domain)) };
    with_conditions(head, &conditions)
}

fn cases(function: &PwAff) -> Vec<String> {
    let text = |(set, aff): &(Map, Aff)| case(&function.space, format!("[{}]", expression(aff)), set.parts());
    function.pieces.iter().map(text).collect()
}

fn multi_case(function: &MultiAff, region: &BasicMap) -> String {
    let entries: Vec<String> = function.outputs.iter().map(expression).collect();
    let value = tuples_text(&function.space.range_space(), &entries);
    case(&function.space.domain_space(), value, std::slice::from_ref(region))
}

fn prefix(params: &Params) -> String {
    if params.is_empty() { String::new() } else { format!("[{}] -> ", params.join(", ")) }
}

fn braces(clauses: impl IntoIterator<Item = String>) -> String {
    let inside = clauses.into_iter().collect::<Vec<_>>().join("; ");
    if inside.is_empty() { "{ }".into() } else { format!("{{ {inside} }}") }
}

fn all_params<'a>(functions: impl IntoIterator<Item = &'a PwAff>) -> Params {
    functions.into_iter().fold(Params::default(), |all, function| merge_params(&all, &function.space.params))
}

macro_rules! display {
    ($($Type:ty: |$value:ident| $text:expr;)*) => {$(
        impl Display for $Type {
            fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
                let $value = self;
                out.write_str(&$text)
            }
        }

        impl Debug for $Type {
            fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
                Display::fmt(self, out)
            }
        }
    )*};
}

display! {
    Tuple: |tuple| plain_tuples_text(&Space::set(Params::default(), tuple.clone()));
    Space: |space| prefix(&space.params) + &braces([with_conditions(plain_tuples_text(space), "")]);
    BasicMap: |map| prefix(&map.space().params) + &braces([clause(map)]);
    Map: |map| prefix(&map.space().params) + &braces(clauses(map));
    UnionMap: |union| prefix(union.parameters()) + &braces(union.maps().iter().flat_map(clauses));
    Aff: |aff| PwAff::from(aff.clone()).to_string();
    PwAff: |function| prefix(&function.space.params) + &braces(cases(function));
    UnionPwAff: |union| prefix(&all_params(&union.parts)) + &braces(union.parts.iter().flat_map(cases));
    MultiAff: |function| {
        let everywhere = BasicMap::universe(function.space.domain_space());
        prefix(&function.space.params) + &braces([multi_case(function, &everywhere)])
    };
    PwMultiAff: |function| {
        prefix(&function.space.params) + &braces(function.pieces.iter().map(|(region, value)| multi_case(value, region)))
    };
    MultiUnionPwAff: |list| {
        let params = all_params(list.members.iter().flat_map(|member| &member.parts));
        let member = |member: &UnionPwAff| braces(member.parts.iter().flat_map(|part| cases(&part.align_params(&params))));
        let members: Vec<String> = list.members.iter().map(member).collect();
        format!("{}{}[{}]", prefix(&params), list.name.as_deref().unwrap_or_default(), members.join(", "))
    };
}
