//! Writes statement instances, one at a time or a vector of them at once.

use rustc_hash::FxHashMap;
use skewer_framework::{FastMath, Op, Position, Type, TypeKind, Value, Values};
use skewer_poly as poly;
use skewer_upstream::{arith, math, memref, vector};

use super::Emitter;
use super::memory::Registers;
use crate::affine_map;
use crate::linear::Linear;
use crate::loop_ir::Instance;
use crate::model::guarded_stores;
use crate::transform::fusion::as_sum;

/// What stands for the values of a statement in the instance that is being written.
type Copies<'ir> = FxHashMap<Value<'ir>, Value<'ir>>;

fn is_vector(value: &Value<'_>) -> bool {
    value.ty().kind() == TypeKind::Vector
}

impl<'ir> Emitter<'_, 'ir> {
    pub fn instances(&mut self, all: &[Instance<'ir>], unfused: Option<Op<'ir>>, registers: &mut Registers<'ir>) {
        for instance in all {
            self.instance(instance, unfused, &mut Copies::default(), registers);
        }
        self.store_waiting(registers);
    }

    /// `unfused` is an addition that is not to be fused with a multiplication.
    pub fn instance(
        &mut self,
        instance: &Instance<'ir>,
        unfused: Option<Op<'ir>>,
        copies: &mut Copies<'ir>,
        registers: &mut Registers<'ir>,
    ) {
        for (value, place) in &instance.given {
            copies.insert(*value, self.read(place.clone(), registers));
        }
        let all = || self.model.statements[instance.statement].body.ops().collect();
        for &op in instance.ops.clone().unwrap_or_else(all).iter() {
            let results = self.op(op, unfused != Some(op), instance, copies, registers);
            copies.extend(op.results().zip(results));
        }
        if let Some((value, place)) = &instance.saved {
            let value = self.widen(copies[value], place.lanes(), registers);
            self.store(value, place);
        }
    }

    fn op(
        &mut self,
        op: Op<'ir>,
        may_fuse: bool,
        instance: &Instance<'ir>,
        copies: &mut Copies<'ir>,
        registers: &mut Registers<'ir>,
    ) -> Values<'ir> {
        self.ix.b.set_location(op.location());
        let statement = &self.model.statements[instance.statement];
        let copy_of = |value: Value<'ir>| copies.get(&value).copied().unwrap_or(value);
        let mut operands: Values = op.operands().map(copy_of).collect();
        if let Some(access) = statement.access(op) {
            operands[usize::from(access.writes)] = self.arrays[access.array];
            return match instance.place(access, self.model) {
                Some(place) if access.writes => {
                    assert!(place.lanes() == instance.lanes(), "independent iterations write different elements");
                    self.write(operands[0], place, registers);
                    Values::new()
                }
                Some(place) => Values::from_slice(&[self.read(place, registers)]),
                None if statement.has_lanes => Values::from_slice(&[self.gather(&operands, instance.lanes())]),
                None => self.opaque(op, &operands, instance, copies, registers),
            };
        }
        if let Some(apply) = op.cast::<poly::Apply>() {
            let function = affine_map::read_all(apply.function).expect("the model has checked it");
            return Values::from_slice(&[self.lane_values(&instance.each(&function).concat(), registers)]);
        }
        if instance.lanes() > 1
            && let Some(stores) = guarded_stores(op)
        {
            for store in stores {
                let place = statement.access(store).and_then(|access| instance.place(access, self.model));
                self.write_where(operands[0], copy_of(store.operand(0)), &place.expect("it has lanes"), registers);
            }
            return Values::new();
        }
        if op.regions().len() > 0 || op.is_terminator() {
            return self.opaque(op, &operands, instance, copies, registers);
        }
        match self.settings.fused_product(op).filter(|_| may_fuse) {
            Some((side, product)) => {
                let operands = [copy_of(product.lhs), copy_of(product.rhs), operands[1 - side]];
                self.multiply_add(op, side, operands, instance, registers)
            }
            None => self.arithmetic(op, operands, instance, registers),
        }
    }

    /// `sum` in one rounding. The first two `operands` are the factors of its operand `side`.
    fn multiply_add(
        &mut self,
        sum: Op<'ir>,
        side: usize,
        operands: [Value<'ir>; 3],
        instance: &Instance<'ir>,
        registers: &mut Registers<'ir>,
    ) -> Values<'ir> {
        let key = (sum, Values::from_slice(&operands));
        if let Some(known) = registers.results.get(&key) {
            return known.clone();
        }
        let lanes = if operands.iter().any(is_vector) { instance.lanes() } else { 1 };
        let mut wide = operands.map(|operand| self.widen(operand, lanes, registers));
        if as_sum(sum).is_some_and(|sum| sum.kind == arith::FloatOp::SubF) {
            let subtracted = if side == 1 { 0 } else { 2 };
            wide[subtracted] = arith::negf(self.ix.b, wide[subtracted], FastMath::empty());
        }
        let results = Values::from_slice(&[math::fma(self.ix.b, wide[0], wide[1], wide[2], FastMath::empty())]);
        registers.results.insert(key, results.clone());
        results
    }

    /// Loads, lane by lane, from the array and at the indices that `operands` are.
    fn gather(&mut self, operands: &[Value<'ir>], lanes: i64) -> Value<'ir> {
        let (array, indices) = (operands[0], &operands[1..]);
        if !indices.iter().any(is_vector) {
            return memref::load(self.ix.b, array, indices);
        }
        let element = |lane: i64| {
            let own = |index: &Value<'ir>| match is_vector(index) {
                true => vector::extract(self.ix.b, *index, &[], vec![lane], index.ty().element()),
                false => *index,
            };
            let indices: Values = indices.iter().map(own).collect();
            memref::load(self.ix.b, array, &indices)
        };
        let elements: Values = (0..lanes).map(element).collect();
        vector::from_elements(self.ix.b, &elements, array.ty().element().vector(&[lanes]))
    }

    fn lane_values(&mut self, each: &[Linear], registers: &mut Registers<'ir>) -> Value<'ir> {
        let (first, index) = (self.ix.index(&each[0]), self.ix.b.context().index());
        let ty = index.vector(&[each.len() as i64]);
        match each.iter().map(|lane| (lane - &each[0]).as_constant()).collect::<Option<Vec<i64>>>() {
            Some(offsets) if offsets.iter().all(|&offset| offset == 0) => first,
            Some(offsets) => {
                let offsets: Vec<_> = offsets.into_iter().map(|offset| index.int_attr(offset)).collect();
                let offsets = self.ix.constant(ty.dense_attr(&offsets));
                let first = self.widen(first, each.len() as i64, registers);
                arith::int_binary(self.ix.b, arith::IntOp::AddI, first, offsets)
            }
            None => {
                let elements = self.ix.indices(each);
                vector::from_elements(self.ix.b, &elements, ty)
            }
        }
    }

    fn arithmetic(
        &mut self,
        op: Op<'ir>,
        operands: Values<'ir>,
        instance: &Instance<'ir>,
        registers: &mut Registers<'ir>,
    ) -> Values<'ir> {
        if let Some(constant) = op.cast::<arith::Constant>() {
            return Values::from_slice(&[self.ix.constant(constant.value)]);
        }
        if let Some(known) = registers.results.get(&(op, operands.clone())) {
            return known.clone();
        }
        let lanes = if operands.iter().any(is_vector) { instance.lanes() } else { 1 };
        let wide: Values = operands.iter().map(|&operand| self.widen(operand, lanes, registers)).collect();
        let types: Vec<Type> =
            op.results().map(|result| if lanes > 1 { result.ty().vector(&[lanes]) } else { result.ty() }).collect();
        let copy = crate::copy_shell(self.ix.b, op, &wide, &types);
        if !instance.redirected.is_empty() {
            // A partial result may overflow where the whole does not.
            self.ix.b.set_attr(copy, "overflowFlags", None);
        }
        if self.settings.has_fma && as_sum(op).is_some() {
            // Left to a back end, it would be fused in some copies only.
            self.ix.b.set_attr(copy, "fastmath", None);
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
        instance: &Instance<'ir>,
        copies: &mut Copies<'ir>,
        registers: &mut Registers<'ir>,
    ) -> Values<'ir> {
        self.forget_memory(registers);
        let copy = crate::copy_shell(self.ix.b, op, operands, &op.results().map(Value::ty).collect::<Vec<Type>>());
        for (block, region) in op.regions().zip(copy.regions()).filter_map(|(old, new)| Some((old.entry()?, new))) {
            let new = self.ix.b.append_block(region, &block.arguments().map(Value::ty).collect::<Vec<Type>>());
            copies.extend(block.arguments().zip(new.arguments()));
            self.inside(Position::End(new), |this| {
                let mut registers = Registers::default();
                for inner in block.ops() {
                    let results = this.op(inner, true, instance, copies, &mut registers);
                    copies.extend(inner.results().zip(results));
                }
            });
        }
        copy.results().collect()
    }
}
