//! Draws the plane of a nest's two outer loops: a dot for each iteration, coloured by tile, and the dependences.

use std::fmt::Write;

use skewer_poly::Tiling;
use skewer_polyhedral::{Budget, Int, Map, Optimum, Result, Space, Tuple, UnionMap, row};

use crate::model::{Annotation, Model, Schedule};

/// How many iterations of each loop are shown.
const SIDE: i64 = 16;
const PITCH: i64 = 32;
const MARGIN: i64 = 56;
const PANEL: i64 = SIDE * PITCH + 2 * MARGIN;
/// Longer dependences would cover the picture.
const LONGEST_ARROW: i64 = 3;
/// What every parameter is taken to be.
const PARAMETER: i64 = 1000;
const COLOURS: [&str; 4] = ["#1b6ca8", "#e08a00", "#2e8b57", "#b03a7a"];

#[derive(Default)]
pub struct Drawing {
    body: String,
    panels: i64,
}

fn escaped(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace(|letter: char| letter.is_control(), "\u{fffd}")
}

impl Drawing {
    /// Adds a panel for the deepest statement of a nest, if that has two loops.
    pub fn add(
        &mut self,
        title: &str,
        model: &Model<'_>,
        schedule: &Schedule<'_>,
        dependences: &UnionMap,
        budget: &Budget,
    ) -> Result<()> {
        let Some(main) =
            model.statements.iter().rev().max_by_key(|statement| statement.depth()).filter(|main| main.depth() >= 2)
        else {
            return Ok(());
        };
        let count = model.parameters.len();
        let plane = |map: &Map, starts: &[usize]| {
            let kept: Vec<usize> =
                (0..count).chain(starts.iter().flat_map(|start| [count + start, count + start + 1])).collect();
            let fixed = (0..count)
                .fold(map.align_params(&model.parameters), |map, parameter| map.fix(parameter, &Int::new(PARAMETER)));
            fixed.project_onto(Space::set(model.parameters.clone(), Tuple::anonymous(2 * starts.len())), &kept, budget)
        };
        let has = |set: &Map, point: &[i64]| set.contains(&row::from_i64(&[&vec![PARAMETER; count], point].concat()));
        let points = plane(&main.domain, &[0])?;
        let shares_loops = |tuple: &Option<Tuple>| {
            let other = tuple
                .as_ref()
                .and_then(|tuple| model.statement_named(tuple.name()?))
                .map(|index| &model.statements[index]);
            other.is_some_and(|other| other.depth() >= 2 && other.position[0] == main.position[0])
        };
        let drawn = dependences
            .maps()
            .iter()
            .filter(|map| shares_loops(&map.space().domain) && shares_loops(&map.space().range));
        let arrows = drawn.map(|map| plane(map, &[0, map.space().n_in()])).collect::<Result<Vec<Map>>>()?;

        // The sides of the outermost tiles that lie in this plane: a size, and a function of the two counters.
        let tiles = schedule
            .annotations
            .iter()
            .rev()
            .filter_map(|annotation| if let Annotation::Tile(tile) = annotation { Some(tile) } else { None });
        let tile = tiles
            .filter(|tile| tile.tiling != Tiling::Registers)
            .find(|tile| tile.members[0].row(main.space()).is_some());
        let sides = tile
            .iter()
            .flat_map(|tile| tile.members.iter().zip(&tile.sizes))
            .filter_map(|(member, &size)| Some((size, member.row(main.space())?.split_off(1 + count))));
        let sides: Vec<(i64, Vec<i64>)> = sides
            .filter(|(size, factors)| *size > 1 && factors[2..].iter().all(|&factor| factor == 0))
            .take(2)
            .collect();
        let least = |factors: &[i64]| -> Result<i64> {
            let form = row::from_i64(&[&vec![0; 1 + count], &factors[..2]].concat());
            let lows = points
                .parts()
                .iter()
                .map(|part| part.minimize(&[form.clone(), row::zero(part.n_divs())].concat(), budget));
            Ok(lows
                .collect::<Result<Vec<Optimum<Int>>>>()?
                .into_iter()
                .filter_map(|low| low.finite()?.to_i64())
                .min()
                .unwrap_or(0))
        };
        let origins = sides.iter().map(|(_, factors)| least(factors)).collect::<Result<Vec<i64>>>()?;
        // Look where the first tiles meet.
        let mut corner = [least(&[1, 0])?, least(&[0, 1])?];
        for (size, factors) in &sides {
            let dim = usize::from(factors[1] != 0);
            let mut moved = corner;
            moved[dim] +=
                (size - SIDE / 2 - if dim == 1 { factors[0] * (corner[0] - least(&[1, 0])?) } else { 0 }).max(0);
            corner = if has(&points, &[moved[0] + SIDE / 2, moved[1] + SIDE / 2]) { moved } else { corner };
        }

        let top = self.panels * PANEL;
        self.panels += 1;
        let at = |[outer, inner]: [i64; 2]| {
            (MARGIN + (inner - corner[1]) * PITCH + PITCH / 2, top + MARGIN + (outer - corner[0]) * PITCH + PITCH / 2)
        };
        let caption = format!(
            "{}: loop 1 down from {}, loop 2 across from {}; colours are tiles",
            main.name(),
            corner[0],
            corner[1]
        );
        for (line, text) in [(20, title), (40, &caption)] {
            let _ = writeln!(self.body, r#"<text x="{MARGIN}" y="{}">{}</text>"#, top + line, escaped(text));
        }
        let shown: Vec<[i64; 2]> = (0..SIDE * SIDE)
            .map(|index| [corner[0] + index / SIDE, corner[1] + index % SIDE])
            .filter(|point| has(&points, point))
            .collect();
        for &from in &shown {
            let is_near =
                |to: &&[i64; 2]| **to != from && (to[0] - from[0]).abs().max((to[1] - from[1]).abs()) <= LONGEST_ARROW;
            for &to in shown
                .iter()
                .filter(is_near)
                .filter(|to| arrows.iter().any(|arrows| has(arrows, &[from, **to].concat())))
            {
                let ((x1, y1), (x2, y2)) = (at(from), at(to));
                let _ = writeln!(
                    self.body,
                    r##"<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="#999" marker-end="url(#head)"/>"##
                );
            }
        }
        for point in shown {
            let piece = |((size, factors), origin): (&(i64, Vec<i64>), &i64)| {
                (factors[0] * point[0] + factors[1] * point[1] - origin).div_euclid(*size) & 1
            };
            let (colour, (x, y)) =
                (COLOURS[sides.iter().zip(&origins).map(piece).fold(0, |all, one| 2 * all + one) as usize], at(point));
            let _ = writeln!(self.body, r#"<circle cx="{x}" cy="{y}" r="5" fill="{colour}"/>"#);
        }
        Ok(())
    }

    pub fn finish(self) -> String {
        let head = r##"<marker id="head" markerWidth="6" markerHeight="6" refX="12" refY="3" orient="auto"><path d="M0 0L6 3L0 6z" fill="#999"/></marker>"##;
        let size = format!(r#"width="{PANEL}" height="{}""#, self.panels.max(1) * PANEL);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" {size} font-family=\"sans-serif\" font-size=\"13\">\n<rect {size} fill=\"white\"/>\n{head}\n{}</svg>\n",
            self.body
        )
    }
}
