//! Writes statement instances, one at a time or a vector of them at once.

use rustc_hash::FxHashMap;
use skewer_framework::dialect::I32;
use skewer_framework::{Op, Position, Type, TypeKind, Value, Values};
use skewer_poly as poly;
use skewer_upstream::{arith, memref, vector};

use super::code::Call;
use super::emitter::Emitter;
use crate::affine_map;
use crate::linear::{Linear, Var};
use crate::model::{Access, guarded_stores};
use crate::plan::Stride;

/// The instances of one statement in the lanes of a vector; or with one lane, a single instance.
#[derive(Clone)]
pub struct Lanes {
    pub statement: usize,
    /// For each lane.
    coordinates: Vec<Vec<Linear>>,
}

impl Lanes {
    /// `call`, with each of `counters` at its value, and the last one going up by one from lane to lane.
    pub fn of(call: &Call, counters: &[(Var, Linear)], lanes: i64) -> Self {
        let lane = |lane: i64| {
            let value_of = |var: Var| {
                counters
                    .iter()
                    .position(|(own, _)| *own == var)
                    .map(|at| &counters[at].1 + if at + 1 == counters.len() { lane } else { 0 })
            };
            call.coordinates.iter().map(|coordinate| coordinate.substitute(&value_of)).collect()
        };
        Self { statement: call.statement, coordinates: (0..lanes).map(lane).collect() }
    }

    pub fn count(&self) -> i64 {
        self.coordinates.len() as i64
    }

    fn each(&self, functions: &[Linear]) -> Vec<Vec<Linear>> {
        self.coordinates.iter().map(|lane| functions.iter().map(|function| function.at(lane)).collect()).collect()
    }
}

/// The elements that an access touches in the lanes of a vector.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub array: usize,
    pub stride: Stride,
    /// For each lane; just one if they are the same.
    pub subscripts: Vec<Vec<Linear>>,
}

impl Place {
    pub fn mentions(&self, vars: &[Var]) -> bool {
        self.subscripts.iter().flatten().any(|subscript| subscript.mentions(&|var| vars.contains(&var)))
    }

    /// Whether `var` moves it in another dimension than the last.
    pub fn changes_row(&self, var: Var) -> bool {
        self.subscripts[0].iter().rev().skip(1).any(|subscript| subscript.uses(var))
    }

    /// The same place once `var` has grown by `step`.
    pub fn later(&self, var: Var, step: i64) -> Place {
        let moved = |lane: &Vec<Linear>| {
            lane.iter().map(|subscript| subscript.with(var, &(Linear::from(var) + step))).collect()
        };
        Place { subscripts: self.subscripts.iter().map(moved).collect(), ..*self }
    }

    fn may_overlap(&self, other: &Place) -> bool {
        let differ = |(one, other): (&Linear, &Linear)| one.terms() == other.terms() && one.constant != other.constant;
        self.array == other.array
            && self
                .subscripts
                .iter()
                .any(|own| other.subscripts.iter().any(|theirs| !own.iter().zip(theirs).any(differ)))
    }
}

/// How the subscripts of the second lane of `pair` differ from those of the first.
pub fn changes(pair: &[Vec<Linear>]) -> Option<Vec<i64>> {
    pair[1].iter().zip(&pair[0]).map(|(next, last)| (next - last).as_constant()).collect()
}

/// What one stretch of straight-line code has at hand.
#[derive(Default)]
pub struct Registers<'ir> {
    /// Elements that live here and not in memory. No other access touches them.
    pub held: FxHashMap<Place, Value<'ir>>,
    /// Elements that memory holds too.
    pub copies: Vec<(Place, Value<'ir>)>,
    results: FxHashMap<(Op<'ir>, Values<'ir>), Values<'ir>>,
    broadcasts: FxHashMap<Value<'ir>, Value<'ir>>,
}

impl<'ir> Registers<'ir> {
    pub fn holding(held: FxHashMap<Place, Value<'ir>>) -> Self {
        Self { held, ..Self::default() }
    }

    pub fn loaded(&self) -> impl Iterator<Item = &Place> {
        self.copies.iter().map(|(place, _)| place)
    }
}

impl<'ir> Emitter<'_, 'ir> {
    pub fn place(&self, access: &Access<'ir>, lanes: &Lanes) -> Option<Place> {
        if let Some((_, partial)) = self.partials.iter().find(|(op, _)| *op == access.op) {
            return Some(partial.clone());
        }
        let mut subscripts = lanes.each(access.subscripts.as_ref()?);

        let mut strides = subscripts.windows(2).map(|pair| {
            changes(pair).map_or(Stride::Far, |changes| Stride::of(&changes, self.model.has_unit_stride(access.array)))
        });
        let first = strides.next().unwrap_or(Stride::Still);
        let stride = if strides.all(|stride| stride == first) { first } else { Stride::Far };
        if stride == Stride::Still {
            subscripts.truncate(1);
        }
        Some(Place { array: access.array, stride, subscripts })
    }

    pub fn load(&mut self, place: &Place) -> Value<'ir> {
        let (array, count) = (self.arrays[place.array], place.subscripts.len());
        let ty = || array.ty().element().vector(&[count as i64]);
        match place.stride {
            Stride::Still => self.load_element(array, &place.subscripts[0]),
            Stride::Forward | Stride::Backward => {
                let indices =
                    self.indices(&place.subscripts[if place.stride == Stride::Forward { 0 } else { count - 1 }]);
                let loaded = vector::load(self.b, array, &indices, ty());
                if place.stride == Stride::Forward { loaded } else { self.reverse(loaded) }
            }
            Stride::Far => self.load_skipping(place).unwrap_or_else(|| {
                let elements: Values = place.subscripts.iter().map(|lane| self.load_element(array, lane)).collect();
                vector::from_elements(self.b, &elements, ty())
            }),
        }
    }

    /// Hints that `place` will be needed once `var` has grown by `ahead`. It may lie outside its array.
    pub fn prefetch(&mut self, place: &Place, var: Var, ahead: i64) {
        let later = place.later(var, ahead).subscripts;
        let (indices, context) = (self.indices(&later[later.len() - 1]), self.b.context());
        let [no, yes] = [0, 1].map(|bit| context.int(1).int_attr(bit));
        memref::prefetch(self.b, self.arrays[place.array], &indices, no, I32(3), yes);
    }

    pub fn load_element(&mut self, array: Value<'ir>, subscripts: &[Linear]) -> Value<'ir> {
        let indices = self.indices(subscripts);
        memref::load(self.b, array, &indices)
    }

    pub fn store_element(&mut self, value: Value<'ir>, array: Value<'ir>, subscripts: &[Linear]) {
        let indices = self.indices(subscripts);
        memref::store(self.b, value, array, &indices);
    }

    /// `value` is a vector unless the place is one element.
    pub fn store(&mut self, value: Value<'ir>, place: &Place) {
        let (array, count) = (self.arrays[place.array], place.subscripts.len());
        match place.stride {
            Stride::Still => self.store_element(value, array, &place.subscripts[0]),
            Stride::Forward | Stride::Backward => {
                let (value, lane) =
                    if place.stride == Stride::Forward { (value, 0) } else { (self.reverse(value), count - 1) };
                let indices = self.indices(&place.subscripts[lane]);
                vector::store(self.b, value, array, &indices);
            }
            Stride::Far => {
                for (lane, subscripts) in place.subscripts.iter().enumerate() {
                    let element = vector::extract(self.b, value, &[], vec![lane as i64], value.ty().element());
                    self.store_element(element, array, subscripts);
                }
            }
        }
    }

    fn reverse(&mut self, value: Value<'ir>) -> Value<'ir> {
        let lanes = value.ty().lanes().map_or(0, i64::from);
        vector::shuffle(self.b, value, value, (0..lanes).rev().collect(), value.ty())
    }

    /// `value` in `lanes` lanes, if it is the same in all of them and so still a scalar.
    pub fn widen(&mut self, value: Value<'ir>, lanes: i64, registers: &mut Registers<'ir>) -> Value<'ir> {
        if lanes == 1 || value.ty().kind() == TypeKind::Vector {
            return value;
        }
        let ty = value.ty().vector(&[lanes]);
        // Other constants, such as poison, need not be a number of the value's type.
        match value.producer::<arith::Constant>() {
            Some(constant) => self.constant(ty.dense_attr(&[constant.value])),
            None => *registers.broadcasts.entry(value).or_insert_with(|| vector::broadcast(self.b, value, ty)),
        }
    }

    /// Writes a whole statement.
    pub fn instance(&mut self, lanes: &Lanes, registers: &mut Registers<'ir>) {
        let ops: Vec<Op> = self.model.statements[lanes.statement].body.ops().collect();
        self.run(&ops, lanes, &mut FxHashMap::default(), registers);
    }

    /// Writes `ops` of a statement. `values` has what stands for the results of its other ops, and gains theirs.
    pub fn run(
        &mut self,
        ops: &[Op<'ir>],
        lanes: &Lanes,
        values: &mut FxHashMap<Value<'ir>, Value<'ir>>,
        registers: &mut Registers<'ir>,
    ) {
        let statement = &self.model.statements[lanes.statement];
        for &op in ops {
            self.b.set_location(op.location());
            let mut operands: Values =
                op.operands().map(|operand| values.get(&operand).copied().unwrap_or(operand)).collect();
            let access = statement.access(op);
            let results: Values =
                if let Some((access, place)) = access.and_then(|access| Some((access, self.place(access, lanes)?))) {
                    if access.writes {
                        self.write(operands[0], place, lanes, registers)
                    } else {
                        Values::from_slice(&[self.read(place, registers)])
                    }
                } else if let Some(apply) = op.cast::<poly::Apply>() {
                    let function = affine_map::read_all(apply.function).expect("the model has checked it");
                    Values::from_slice(&[self.lane_values(lanes.each(&function).concat(), registers)])
                } else if let Some(stores) = guarded_stores(op).filter(|_| lanes.count() > 1) {
                    for store in stores {
                        let value = values.get(&store.operand(0)).copied().unwrap_or(store.operand(0));
                        let place = statement.access(store).and_then(|access| self.place(access, lanes));
                        self.write_where([operands[0], value], &place.expect("it has lanes"), registers);
                    }
                    Values::new()
                } else if access.is_some() || op.regions().len() > 0 || op.is_terminator() {
                    access.iter().for_each(|access| operands[usize::from(access.writes)] = self.arrays[access.array]);
                    self.opaque(op, &operands, lanes, values, registers)
                } else {
                    self.arithmetic(op, operands, lanes.count(), registers)
                };
            values.extend(op.results().zip(results));
        }
    }

    pub fn read(&mut self, place: Place, registers: &mut Registers<'ir>) -> Value<'ir> {
        let copy = registers.copies.iter().find(|(known, _)| *known == place).map(|(_, value)| value);
        registers.held.get(&place).or(copy).copied().unwrap_or_else(|| {
            let value = self.load(&place);
            registers.copies.push((place, value));
            value
        })
    }

    fn write(&mut self, value: Value<'ir>, place: Place, lanes: &Lanes, registers: &mut Registers<'ir>) -> Values<'ir> {
        assert!(place.subscripts.len() as i64 == lanes.count(), "independent iterations write different elements");
        let value = self.widen(value, lanes.count(), registers);
        if let Some(held) = registers.held.get_mut(&place) {
            *held = value;
        } else {
            self.store(value, &place);
            registers.copies.retain(|(known, _)| !known.may_overlap(&place));
            registers.copies.push((place, value));
        }
        Values::new()
    }

    /// Stores the lanes of a value that a condition picks, to a place that runs forward.
    fn write_where(&mut self, condition_and_value: [Value<'ir>; 2], place: &Place, registers: &mut Registers<'ir>) {
        let [mask, value] = condition_and_value.map(|it| self.widen(it, place.subscripts.len() as i64, registers));
        let indices = self.indices(&place.subscripts[0]);
        vector::maskedstore(self.b, self.arrays[place.array], &indices, mask, value);
        registers.copies.retain(|(known, _)| !known.may_overlap(place));
    }

    fn lane_values(&mut self, each: Vec<Linear>, registers: &mut Registers<'ir>) -> Value<'ir> {
        let (first, index) = (self.index(&each[0]), self.b.context().index());
        let ty = index.vector(&[each.len() as i64]);
        match each.iter().map(|lane| (lane - &each[0]).as_constant()).collect::<Option<Vec<i64>>>() {
            Some(offsets) if offsets.iter().all(|&offset| offset == 0) => first,
            Some(offsets) => {
                let offsets = self.constant(
                    ty.dense_attr(&offsets.into_iter().map(|offset| index.int_attr(offset)).collect::<Vec<_>>()),
                );
                let first = self.widen(first, each.len() as i64, registers);
                arith::int_binary(self.b, arith::IntOp::AddI, first, offsets)
            }
            None => {
                let elements = self.indices(&each);
                vector::from_elements(self.b, &elements, ty)
            }
        }
    }

    fn arithmetic(
        &mut self,
        op: Op<'ir>,
        operands: Values<'ir>,
        lanes: i64,
        registers: &mut Registers<'ir>,
    ) -> Values<'ir> {
        if let Some(constant) = op.cast::<arith::Constant>() {
            return Values::from_slice(&[self.constant(constant.value)]);
        }
        if let Some(known) = registers.results.get(&(op, operands.clone())) {
            return known.clone();
        }
        let lanes = if operands.iter().any(|operand| operand.ty().kind() == TypeKind::Vector) { lanes } else { 1 };
        let wide: Values = operands.iter().map(|&operand| self.widen(operand, lanes, registers)).collect();
        let types: Vec<Type> =
            op.results().map(|result| if lanes > 1 { result.ty().vector(&[lanes]) } else { result.ty() }).collect();
        let copy = crate::copy_shell(self.b, op, &wide, &types);
        if self.unfused == Some(op) {
            self.b.set_attr(copy, "fastmath", None);
        }
        if !self.partials.is_empty() {
            // A partial result may overflow where the whole does not.
            self.b.set_attr(copy, "overflowFlags", None);
        }
        let results: Values = copy.results().collect();
        registers.results.insert((op, operands), results.clone());
        results
    }

    /// Copies control flow, or an access whose subscripts depend on data.
    fn opaque(
        &mut self,
        op: Op<'ir>,
        operands: &[Value<'ir>],
        lanes: &Lanes,
        values: &mut FxHashMap<Value<'ir>, Value<'ir>>,
        registers: &mut Registers<'ir>,
    ) -> Values<'ir> {
        registers.copies.clear();
        let copy = crate::copy_shell(self.b, op, operands, &op.results().map(Value::ty).collect::<Vec<Type>>());
        for (block, region) in op.regions().zip(copy.regions()).filter_map(|(old, new)| Some((old.entry()?, new))) {
            let new = self.b.append_block(region, &block.arguments().map(Value::ty).collect::<Vec<Type>>());
            values.extend(block.arguments().zip(new.arguments()));
            self.inside(Position::End(new), |this| {
                this.run(&block.ops().collect::<Vec<Op>>(), lanes, values, &mut Registers::default())
            });
        }
        copy.results().collect()
    }
}
