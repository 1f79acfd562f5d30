//! The integer program whose solution is one band member: its variables, objectives and constraints.

use super::arithmetic::{Overflow, dot, narrow};
use super::graph::{Edge, Graph, Row};
use super::lexmin::{Cone, Cut};

/// The objectives, most important first.
#[derive(Clone, Copy)]
pub(super) enum Objective {
    /// The sum of the allowances: the bound on proximity distances, or the number of edges not carried.
    Allowances,
    ParametricShifts,
    CoefficientSizes,
    /// Outer dimensions before inner ones, and forward before reversed.
    OriginalOrder,
    Shifts,
}

pub(super) const N_OBJECTIVES: usize = 5;

/// The rows that a program may choose from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// Small coefficients and small constant shifts.
    Near,
    /// Small coefficients; shifts by any constant, and by parameters.
    Far,
    /// Any row.
    Anywhere,
}

/// `sign · distance + allowance ≥ at_least`, over all of an edge.
struct Demand<'a> {
    edge: &'a Edge,
    /// The positions of the source and the sink in the group.
    ends: [usize; 2],
    sign: i64,
    allowance: Option<usize>,
    at_least: i64,
}

/// Where one statement's unknowns are. Its variables are its shifts, and then the positive and the negative part
/// of each coefficient; in a decoded row the two parts are one entry.
#[derive(Clone, Copy)]
struct Slot {
    variables: usize,
    entries: usize,
    size: usize,
}

pub(super) struct Program<'a> {
    group: &'a [usize],
    slots: Vec<Slot>,
    n_params: usize,
    /// The constant, and the parameters if they may shift.
    n_shifts: usize,
    first_allowance: usize,
    /// The upper bound of each variable.
    limits: Vec<i64>,
    demands: Vec<Demand<'a>>,
    /// Where the last scan of the demands stopped.
    cursor: usize,
    /// Constraints that hold throughout, and then those of the search's current branch.
    pub cuts: Vec<Cut>,
    decoded: Vec<i64>,
    form: Vec<i64>,
}

impl<'a> Program<'a> {
    /// A program over the sorted statements of `group`, with no constraints yet.
    pub(super) fn new(graph: &Graph, group: &'a [usize], reach: Reach, max_coefficient: i64) -> Program<'a> {
        let n_shifts = if reach == Reach::Near { 1 } else { 1 + graph.n_params };
        // Enough for a chain of stencils, and too little to run one whole loop after another.
        let max_shift = if reach == Reach::Near { 12 + 2 * group.len() as i64 } else { i64::MAX };
        let (mut slots, mut limits, mut entries) = (Vec::with_capacity(group.len()), Vec::new(), 0);
        for statement in group.iter().map(|&index| &graph.statements[index]) {
            slots.push(Slot { variables: limits.len(), entries, size: statement.tuple.len() });
            entries += n_shifts + statement.tuple.len();
            limits.extend(std::iter::repeat_n(max_shift, n_shifts));
            for &limit in &statement.limits {
                limits.extend([if reach == Reach::Anywhere { i64::MAX } else { limit.min(max_coefficient.max(1)) }; 2]);
            }
        }
        Program {
            group,
            slots,
            n_params: graph.n_params,
            n_shifts,
            first_allowance: limits.len(),
            limits,
            demands: Vec::new(),
            cursor: 0,
            cuts: Vec::new(),
            decoded: vec![0; entries],
            form: Vec::new(),
        }
    }

    /// A new variable in `0..=limit`, which is kept as small as possible.
    pub(super) fn add_allowance(&mut self, limit: i64) -> usize {
        self.limits.push(limit);
        self.limits.len() - 1
    }

    pub(super) fn allowances(&self) -> std::ops::Range<usize> {
        self.first_allowance..self.limits.len()
    }

    fn ends(&self, edge: &Edge) -> [usize; 2] {
        [edge.source, edge.sink].map(|end| self.group.partition_point(|&member| member < end))
    }

    /// Asks that `sign · distance + allowance ≥ at_least` for every pair of the edge.
    pub(super) fn demand(&mut self, edge: &'a Edge, sign: i64, allowance: Option<usize>, at_least: i64) {
        self.demands.push(Demand { edge, ends: self.ends(edge), sign, allowance, at_least });
    }

    /// The distance at one generator of an edge, as a form over the variables.
    pub(super) fn distance_at(&self, edge: &Edge, generator: &[i64], sign: i64) -> Cut {
        let [source, sink] = self.ends(edge);
        let mut cut = Cut { constant: 0, terms: Vec::with_capacity(2 * generator.len()) };
        if source == sink {
            self.add_coefficients(&mut cut, sink, &generator[1..], sign);
            return cut;
        }
        let (early, rest) = generator[1..].split_at(self.slots[source].size);
        let (late, parameters) = rest.split_at(self.slots[sink].size);
        for (position, point, sign) in [(source, early, -sign), (sink, late, sign)] {
            self.add_coefficients(&mut cut, position, point, sign);
            let shifts = generator[..1].iter().chain(parameters).take(self.n_shifts);
            let shifts = (self.slots[position].variables..).zip(shifts).filter(|(_, weight)| **weight != 0);
            cut.terms.extend(shifts.map(|(variable, weight)| (variable, sign * weight)));
        }
        cut
    }

    /// Adds `sign` times the product of `vector` with the coefficients of the statement at `position`.
    pub(super) fn add_coefficients(&self, cut: &mut Cut, position: usize, vector: &[i64], sign: i64) {
        for (dimension, &weight) in vector.iter().enumerate().filter(|(_, weight)| **weight != 0) {
            let positive = self.positive_part(position, dimension);
            cut.terms.extend([(positive, sign * weight), (positive + 1, -sign * weight)]);
        }
    }

    pub(super) fn positive_part(&self, position: usize, dimension: usize) -> usize {
        self.slots[position].variables + self.n_shifts + 2 * dimension
    }

    pub(super) fn n_variables(&self) -> usize {
        self.limits.len()
    }

    /// About what it costs to look for a broken constraint and to pivot.
    pub(super) fn cost_of_step(&self) -> u64 {
        (self.limits.len() / 2 + self.demands.len() / 2 + 1) as u64
    }

    pub(super) fn cone(&self) -> Cone {
        Cone::new(N_OBJECTIVES, self.limits.len(), |variable, weights| {
            if variable >= self.first_allowance {
                weights[Objective::Allowances as usize] = 1;
                return;
            }
            let slot = self.slots[self.slots.partition_point(|slot| slot.variables <= variable) - 1];
            match variable - slot.variables {
                0 => weights[Objective::Shifts as usize] = 1,
                offset if offset < self.n_shifts => weights[Objective::ParametricShifts as usize] = 1,
                offset => {
                    weights[Objective::CoefficientSizes as usize] = 1;
                    weights[Objective::OriginalOrder as usize] = (offset - self.n_shifts) as i64;
                }
            }
        })
    }

    fn decode(&mut self, point: &[i64]) {
        for slot in &self.slots {
            let (shifts, parts) = point[slot.variables..][..self.n_shifts + 2 * slot.size].split_at(self.n_shifts);
            let values = shifts.iter().copied().chain(parts.chunks_exact(2).map(|part| part[0] - part[1]));
            self.decoded[slot.entries..].iter_mut().zip(values).for_each(|(entry, value)| *entry = value);
        }
    }

    /// A constraint that `point` breaks, if any. The point's last entry is its denominator.
    pub(super) fn broken_by(&mut self, point: &[i64]) -> Result<Option<Cut>, Overflow> {
        let denominator = point[point.len() - 1];
        for (variable, (&value, &limit)) in point.iter().zip(&self.limits).enumerate() {
            if value < 0 {
                return Ok(Some(Cut { constant: 0, terms: vec![(variable, 1)] }));
            }
            if value > limit.saturating_mul(denominator) {
                return Ok(Some(Cut { constant: limit, terms: vec![(variable, -1)] }));
            }
        }
        for cut in self.cuts.iter().rev() {
            if cut.at(point)? < 0 {
                return Ok(Some(cut.clone()));
            }
        }
        self.decode(point);
        for index in (self.cursor..self.demands.len()).chain(0..self.cursor) {
            let Demand { edge, ends, sign, allowance, at_least } = self.demands[index];
            let rows = ends.map(|end| &self.decoded[self.slots[end].entries..][..self.n_shifts + self.slots[end].size]);
            edge.distance(rows, self.n_shifts, sign, &mut self.form)?;
            let needed =
                i128::from(at_least * denominator) - i128::from(allowance.map_or(0, |variable| point[variable]));
            let least =
                if self.form.iter().all(|&entry| entry == 0) { Some(0) } else { edge.pairs.minimum(&self.form)? };
            if least.is_some_and(|least| i128::from(least) >= needed * i128::from(edge.pairs.denominator())) {
                continue;
            }
            self.cursor = index;
            let witness = edge.pairs.witness(&self.form)?;
            let mut cut = self.distance_at(edge, &witness, sign);
            cut.constant = narrow(i128::from(-at_least) * i128::from(witness[0]))?;
            cut.terms.extend(allowance.map(|variable| (variable, witness[0])));
            return Ok(Some(cut));
        }
        Ok(None)
    }

    /// Whether the row that `point` gives the statement at `position` is constant along all of `directions`.
    pub(super) fn is_constant_along(
        &self,
        point: &[i64],
        position: usize,
        directions: &[Vec<i64>],
    ) -> Result<bool, Overflow> {
        let parts = point[self.positive_part(position, 0)..].chunks_exact(2).take(self.slots[position].size);
        let coefficients: smallvec::SmallVec<[i64; 8]> = parts.map(|part| part[0] - part[1]).collect();
        for direction in directions {
            if dot(direction, &coefficients)? != 0 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Each statement's row, from integer values of the variables.
    pub(super) fn rows(&mut self, values: &[i64]) -> Vec<Row> {
        self.decode(values);
        let row = |slot: &Slot| {
            let (shifts, coefficients) =
                self.decoded[slot.entries..][..self.n_shifts + slot.size].split_at(self.n_shifts);
            let mut row = Vec::with_capacity(1 + self.n_params + slot.size);
            row.extend_from_slice(shifts);
            row.resize(1 + self.n_params, 0);
            row.extend_from_slice(coefficients);
            row
        };
        self.slots.iter().map(row).collect()
    }
}
