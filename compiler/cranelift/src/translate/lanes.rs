//! Taking vectors apart, putting them together, and moving their lanes.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I64};
use cranelift_codegen::ir::{self, InstBuilder, InstructionData, Opcode, Type};
use smallvec::{SmallVec, smallvec};

use super::Emitter;
use crate::shape::{Form, Legal, Parts, Scalar, Shape, register_count, vector_of};

impl Emitter<'_> {
    pub(super) fn lane_type(&self, vector: &Legal) -> Type {
        self.type_of(vector.parts[0]).lane_type()
    }

    /// The bits of each lane of a constant vector register.
    fn known_lanes(&self, register: ir::Value) -> Option<SmallVec<[u64; 4]>> {
        let InstructionData::UnaryConst { constant_handle, .. } = self.definition(register)? else { return None };
        let bytes = self.builder.func.dfg.constants.get(constant_handle).as_slice();
        let lanes = bytes.chunks(self.type_of(register).lane_type().bytes() as usize);
        Some(lanes.map(|lane| lane.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))).collect())
    }

    fn splatted(&self, register: ir::Value) -> Option<ir::Value> {
        match self.definition(register)? {
            InstructionData::Unary { opcode: Opcode::Splat, arg } => Some(arg),
            _ => None,
        }
    }

    /// The integer that is known to be in every lane of a register.
    pub(super) fn uniform(&mut self, register: ir::Value) -> Option<ir::Value> {
        self.splatted(register).or_else(|| {
            let lanes = self.known_lanes(register).filter(|lanes| lanes.iter().all(|&lane| lane == lanes[0]))?;
            Some(self.int(self.type_of(register).lane_type(), lanes[0]))
        })
    }

    /// The register that holds lane `index`, and the lane's place in it.
    fn locate(&self, vector: &Legal, index: usize) -> (usize, u8) {
        let per_register = self.type_of(vector.parts[0]).lane_count() as usize;
        (index / per_register, (index % per_register) as u8)
    }

    fn lane(&mut self, vector: &Legal, index: usize) -> Parts {
        let element = vector.shape.element;
        if vector.shape.form() == Form::Spread {
            return vector.parts[index * element.part_count()..][..element.part_count()].into();
        }
        let (register, place) = self.locate(vector, index);
        let register = vector.parts[register];
        if let Some(lanes) = self.known_lanes(register) {
            return self.scalar_constant(element, &[lanes[place as usize] & (u64::MAX >> (64 - element.bits()))]);
        }
        let lane = self.splatted(register).unwrap_or_else(|| self.ins().extractlane(register, place));
        match vector.shape.form() {
            Form::Mask => self.resize(&[lane], self.type_of(lane).bits(), 1, false),
            _ => smallvec![lane],
        }
    }

    pub(super) fn lanes(&mut self, vector: &Legal) -> Vec<Parts> {
        (0..vector.shape.lanes as usize).map(|index| self.lane(vector, index)).collect()
    }

    /// A scalar as it is held in a register's lane of type `ty`.
    fn as_lane(&mut self, shape: Shape, ty: Type, scalar: ir::Value) -> ir::Value {
        if shape.form() == Form::Mask { self.ins().bmask(ty, scalar) } else { scalar }
    }

    /// The vector with these lanes.
    pub(super) fn gather(&mut self, shape: Shape, lanes: &[Parts]) -> Legal {
        if shape.form() == Form::Spread {
            return Legal { shape, parts: lanes.iter().flatten().copied().collect() };
        }
        let ty = shape.part_types()[0];
        let mut parts = Parts::new();
        for lanes in lanes.chunks(ty.lane_count() as usize) {
            let first = self.as_lane(shape, ty.lane_type(), lanes[0][0]);
            let mut register = self.ins().splat(ty, first);
            for (place, lane) in lanes.iter().enumerate().skip(1) {
                let lane = self.as_lane(shape, ty.lane_type(), lane[0]);
                register = self.ins().insertlane(register, lane, place as u8);
            }
            parts.push(register);
        }
        Legal { shape, parts }
    }

    /// Applies a function of scalars to each lane.
    pub(super) fn lanewise<const N: usize>(
        &mut self,
        result: Scalar,
        inputs: [&Legal; N],
        mut apply: impl FnMut(&mut Self, [&[ir::Value]; N]) -> Parts,
    ) -> Legal {
        let shape = inputs[0].shape.with_element(result);
        if shape.lanes == 1 {
            return Legal { shape, parts: apply(self, inputs.map(|input| &input.parts[..])) };
        }
        let lane = |index: usize| {
            let lanes = inputs.map(|input| self.lane(input, index));
            apply(self, lanes.each_ref().map(|lane| &lane[..]))
        };
        let lanes: Vec<Parts> = (0..shape.lanes as usize).map(lane).collect();
        self.gather(shape, &lanes)
    }

    /// Applies an instruction to each part.
    pub(super) fn partwise<const N: usize>(
        &mut self,
        result: Scalar,
        inputs: [&Legal; N],
        mut apply: impl FnMut(&mut Self, [ir::Value; N]) -> ir::Value,
    ) -> Legal {
        let parts = (0..inputs[0].parts.len()).map(|index| apply(self, inputs.map(|input| input.parts[index])));
        Legal { shape: inputs[0].shape.with_element(result), parts: parts.collect() }
    }

    pub(super) fn splat(&mut self, shape: Shape, scalar: &[ir::Value]) -> Legal {
        if shape.form() == Form::Spread {
            return Legal { shape, parts: scalar.repeat(shape.lanes as usize).into() };
        }
        let types = shape.part_types();
        let lane = self.as_lane(shape, types[0].lane_type(), scalar[0]);
        Legal { shape, parts: smallvec![self.ins().splat(types[0], lane); types.len()] }
    }

    pub(super) fn extract(&mut self, vector: &Legal, index: ir::Value) -> Legal {
        let Shape { element, lanes } = vector.shape;
        if let Some(index) = self.known(index) {
            return Legal::scalar(element, self.lane(vector, index.min(u64::from(lanes) - 1) as usize));
        }
        let (_, address) = self.spill(vector, index);
        self.load(Shape::scalar(element), address, 0)
    }

    pub(super) fn insert(&mut self, vector: &Legal, index: ir::Value, scalar: &[ir::Value]) -> Legal {
        let shape = vector.shape;
        let Some(index) = self.known(index) else {
            let (start, address) = self.spill(vector, index);
            self.store(&Legal::scalar(shape.element, scalar.into()), address, 0);
            if let Form::Packed(_) = shape.form() {
                return self.load(shape, start, 0);
            }
            let lane = |index| self.load(Shape::scalar(shape.element), start, index * spilled_bytes(shape)).parts;
            let lanes: Vec<Parts> = (0..shape.lanes).map(lane).collect();
            return self.gather(shape, &lanes);
        };
        let index = index.min(u64::from(shape.lanes) - 1) as usize;
        let mut parts = vector.parts.clone();
        if shape.form() == Form::Spread {
            parts[index * scalar.len()..][..scalar.len()].copy_from_slice(scalar);
        } else {
            let (register, place) = self.locate(vector, index);
            let lane = self.as_lane(shape, self.lane_type(vector), scalar[0]);
            parts[register] = self.ins().insertlane(parts[register], lane, place);
        }
        Legal { shape, parts }
    }

    /// Copies a vector to the stack. Gives its address, and that of lane `index` or else of the last lane.
    fn spill(&mut self, vector: &Legal, index: ir::Value) -> (ir::Value, ir::Value) {
        let (shape, stride) = (vector.shape, spilled_bytes(vector.shape));
        let slot = self.slot(stride * shape.lanes);
        let start = self.ins().stack_addr(I64, slot, 0);
        if let Form::Packed(_) = shape.form() {
            self.store(vector, start, 0);
        } else {
            for (index, lane) in (0..).zip(self.lanes(vector)) {
                self.store(&Legal::scalar(shape.element, lane), start, index * stride);
            }
        }
        let last = self.int(I64, u64::from(shape.lanes) - 1);
        let index = self.ins().umin(index, last);
        let offset = self.ins().imul_imm_u(index, i64::from(stride));
        (start, self.ins().iadd(start, offset))
    }

    /// Picks lanes of type `ty` from two registers; those of `second` are numbered after those of `first`.
    pub(super) fn permute(&mut self, ty: Type, first: ir::Value, second: ir::Value, picks: &[u8]) -> ir::Value {
        if !self.machine.has_shuffle {
            let (sources, count) = ([first, second].map(|source| self.bitcast(ty, source)), ty.lane_count() as u8);
            return (0..).zip(picks).fold(sources[0], |register, (place, &pick)| {
                let lane = self.ins().extractlane(sources[usize::from(pick / count)], pick % count);
                self.ins().insertlane(register, lane, place)
            });
        }
        let size = ty.lane_type().bytes() as u8;
        let bytes = picks.iter().flat_map(|&pick| pick * size..(pick + 1) * size);
        let mask = self.builder.func.dfg.immediates.push(bytes.collect());
        let (first, second) = (self.bitcast(I8X16, first), self.bitcast(I8X16, second));
        let shuffled = self.ins().shuffle(first, second, mask);
        self.bitcast(ty, shuffled)
    }

    pub(super) fn shuffle(&mut self, lhs: &Legal, rhs: &Legal, picks: &[i64]) -> Legal {
        let shape = Shape { element: lhs.shape.element, lanes: picks.len() as u32 };
        let count = lhs.shape.lanes as usize;
        let source = |pick: i64| {
            let pick = usize::try_from(pick).ok()?;
            Some(if pick < count { (lhs, pick) } else { (rhs, pick - count) })
        };
        let (Form::Packed(lane), Form::Packed(_)) = (shape.form(), lhs.shape.form()) else {
            let lanes = picks.iter().map(|&pick| source(pick).unwrap_or((lhs, 0)));
            let lanes: Vec<Parts> = lanes.map(|(vector, index)| self.lane(vector, index)).collect();
            return self.gather(shape, &lanes);
        };
        let ty = vector_of(lane);
        let mut parts = Parts::with_capacity(register_count(lane, shape.lanes));
        for picks in picks.chunks(ty.lane_count() as usize) {
            let places = picks.iter().map(|&pick| {
                let (vector, index) = source(pick)?;
                let (register, place) = self.locate(vector, index);
                Some((vector.parts[register], place))
            });
            let places: Vec<_> = places.collect();
            parts.push(self.assemble(ty, &places).unwrap_or(lhs.parts[0]));
        }
        Legal { shape, parts }
    }

    /// A register whose lanes come from the given places, merging in one source register at a time.
    fn assemble(&mut self, ty: Type, places: &[Option<(ir::Value, u8)>]) -> Option<ir::Value> {
        let count = ty.lane_count() as u8;
        let mut sources: SmallVec<[ir::Value; 4]> = SmallVec::new();
        for &(register, _) in places.iter().flatten() {
            if !sources.contains(&register) {
                sources.push(register);
            }
        }
        let place_in = |register: ir::Value, lane: u8| {
            places.get(lane as usize).copied().flatten().filter(|place| place.0 == register).map(|place| place.1)
        };
        let mut merged = *sources.first()?;
        let mut picks: Vec<u8> = (0..count).map(|lane| place_in(merged, lane).unwrap_or(lane)).collect();
        for &source in &sources[1..] {
            for lane in 0..count {
                picks[lane as usize] = place_in(source, lane).map_or(picks[lane as usize], |place| count + place);
            }
            merged = self.permute(ty, merged, source, &picks);
            picks = (0..count).collect();
        }
        Some(if picks.iter().copied().eq(0..count) { merged } else { self.permute(ty, merged, merged, &picks) })
    }

    pub(super) fn select(&mut self, condition: &Legal, if_true: &Legal, if_false: &Legal) -> Legal {
        let shape = if_true.shape;
        let if_false = &self.alike(if_true, if_false);
        if condition.shape.lanes == 1 {
            return Legal { shape, parts: self.choose(condition.parts[0], &if_true.parts, &if_false.parts) };
        }
        if shape.form() == Form::Spread {
            let inputs = [condition, if_true, if_false];
            return self
                .lanewise(shape.element, inputs, |emit, [condition, yes, no]| emit.choose(condition[0], yes, no));
        }
        let mask = self.mask_with_lanes(condition, self.lane_type(if_true).as_int());
        self.partwise(shape.element, [&mask, if_true, if_false], |emit, [mask, yes, no]| {
            let mask = emit.bitcast(emit.type_of(yes), mask);
            emit.ins().bitselect(mask, yes, no)
        })
    }

    /// Whether any part is not zero, as a boolean.
    pub(super) fn is_nonzero(&mut self, parts: &[ir::Value]) -> ir::Value {
        let any = parts.iter().copied().reduce(|any, part| self.ins().bor(any, part));
        let any = any.unwrap_or_else(|| self.int(I8, 0));
        self.ins().icmp_imm_u(IntCC::NotEqual, any, 0)
    }
}

fn spilled_bytes(shape: Shape) -> u32 {
    shape.element.bits().div_ceil(8)
}
