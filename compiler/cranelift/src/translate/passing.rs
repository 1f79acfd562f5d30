//! Passes and receives arguments and results, in the places that `abi` gives them.

use cranelift_codegen::ir::types::{F16, F128, I16, I32, I64, I64X2, I128};
use cranelift_codegen::ir::{self, AbiParam, ArgumentExtension, InstBuilder, Type};
use skewer_framework::{Block, Value};
use skewer_ssa::{self as ssa, Abi, Marks};
use smallvec::smallvec;

use super::abi::{Arguments, Place, ResultRecord, parameter, pieces};
use super::call::Callee;
use super::memory::plain;
use super::variadic::Spare;
use super::{Emitter, Translator};
use crate::shape::{Legal, Parts, Scalar, Shape};
use crate::stubs::Stub;
use crate::symbols::Convention;

const POINTER: Shape = Shape { element: Scalar::Int(64), lanes: 1 };
/// The saved frame pointer and the return address lie between a frame and its stack arguments.
const FRAME_RECORD_BYTES: u32 = 16;

fn result_parameters(results: &[Shape], abi: &Abi) -> Vec<AbiParam> {
    let own =
        |(index, &shape): (usize, &Shape)| pieces(shape).into_iter().map(move |ty| parameter(ty, abi.result(index)));
    results.iter().enumerate().flat_map(own).collect()
}

impl Emitter<'_> {
    fn split(&mut self, value: &Legal) -> Parts {
        match pieces(value.shape)[..] {
            [F16] => smallvec![self.bitcast(F16, value.parts[0])],
            [F128] => {
                let whole = self.ins().iconcat(value.parts[0], value.parts[1]);
                smallvec![self.bitcast(F128, whole)]
            }
            _ => self.canonical(value),
        }
    }

    fn join(&mut self, shape: Shape, mut parts: Parts) -> Legal {
        match (&pieces(shape)[..], shape.element) {
            ([F16], _) => parts[0] = self.bitcast(I16, parts[0]),
            ([F128], _) => parts = self.halves(parts[0]).into(),
            (_, Scalar::Int(bits) | Scalar::OtherFloat(bits)) if shape.lanes == 1 => parts = self.wrap(parts, bits),
            _ => {}
        }
        Legal { shape, parts }
    }

    fn halves(&mut self, quad: ir::Value) -> [ir::Value; 2] {
        let whole = self.bitcast(I128, quad);
        self.ins().isplit(whole).into()
    }

    /// A piece as the words that hold it on the stack.
    fn words(&mut self, piece: ir::Value, marks: Marks) -> Parts {
        let ty = self.type_of(piece);
        if ty == F128 {
            return self.halves(piece).into();
        }
        if ty.is_vector() {
            let both = self.bitcast(I64X2, piece);
            return smallvec![self.ins().extractlane(both, 0), self.ins().extractlane(both, 1)];
        }
        let bits = self.bitcast(ty.as_int(), piece);
        smallvec![self.fit(I64, bits, marks.signext)]
    }

    /// The address `offset` bytes into this function's stack arguments.
    pub(super) fn stack_argument(&mut self, offset: u32) -> ir::Value {
        let frame = self.ins().get_frame_pointer(I64);
        self.ins().iadd_imm_u(frame, i64::from(FRAME_RECORD_BYTES + offset))
    }

    fn load_piece(&mut self, ty: Type, offset: u32) -> ir::Value {
        let address = self.stack_argument(offset);
        let stored = if ty == F16 || ty == F128 { ty.as_int() } else { ty };
        let bits = self.ins().load(stored, plain(), address, 0);
        self.bitcast(ty, bits)
    }

    pub(super) fn call(
        &mut self,
        callee: Callee,
        convention: &Convention,
        arguments: &[Legal],
        results: &[Shape],
    ) -> Vec<Legal> {
        let record = ResultRecord::of(self.machine, results);
        let hidden = record.as_ref().map(|record| {
            let slot = self.slot(record.bytes);
            Legal::scalar(POINTER.element, smallvec![self.ins().stack_addr(I64, slot, 0)])
        });
        let named = arguments.iter().enumerate().map(|(index, value)| (value, convention.abi.argument(index)));
        let given: Vec<(&Legal, Marks)> =
            hidden.iter().map(|address| (address, ResultRecord::marks())).chain(named).collect();
        let mut layout = Arguments::default();
        for &(value, marks) in &given {
            layout.add(self.machine, value.shape, marks);
        }
        let (mut registers, mut stack) = self.arrange(&layout, &given);
        // On aarch64, Cranelift leaves the extension to the callee.
        for (parameter, register) in layout.registers.iter_mut().zip(&mut registers) {
            if parameter.extension == ArgumentExtension::Sext {
                (*parameter, *register) = (AbiParam::new(I32), register.map(|piece| self.fit(I32, piece, true)));
            }
        }

        let mut callee = callee;
        if convention.fixed.is_some() && self.machine.is_x86 {
            stack.push(Some(self.callee_address(callee)));
            callee = Callee::Symbol(self.symbols.stub(Stub::Variadic { offset: layout.used.stack_bytes }));
        }
        let mut params = layout.registers;
        let padding =
            if stack.is_empty() { 0 } else { (self.machine.integer_registers() - layout.used.integers) as usize };
        params.extend(std::iter::repeat_n(AbiParam::new(I64), padding + stack.len()));
        let passed = registers.into_iter().chain(std::iter::repeat_n(None, padding)).chain(stack);
        let passed: Vec<ir::Value> = passed.map(|value| value.unwrap_or_else(|| self.int(I64, 0))).collect();

        let returns = if record.is_some() { Vec::new() } else { result_parameters(results, &convention.abi) };
        let mut returned = self.call_with(callee, self.signature(params, returns), &passed).into_iter();
        match record.zip(hidden) {
            Some((record, hidden)) => results
                .iter()
                .zip(record.offsets)
                .map(|(&shape, offset)| self.load(shape, hidden.parts[0], offset))
                .collect(),
            None => results
                .iter()
                .map(|&shape| self.join(shape, returned.by_ref().take(pieces(shape).len()).collect()))
                .collect(),
        }
    }

    /// What goes in each register of `layout`, and in each word of the stack. Padding is `None`.
    fn arrange(
        &mut self,
        layout: &Arguments,
        given: &[(&Legal, Marks)],
    ) -> (Vec<Option<ir::Value>>, Vec<Option<ir::Value>>) {
        let mut registers = vec![None; layout.registers.len()];
        let mut stack = vec![None; layout.used.stack_bytes as usize / 8];
        for (&(value, marks), places) in given.iter().zip(&layout.places) {
            for (piece, &place) in self.split(value).into_iter().zip(places) {
                match place {
                    Place::Register(index) => registers[index] = Some(piece),
                    Place::Stack { offset, bytes } => {
                        let words = match marks.byval {
                            Some(_) => (0..bytes)
                                .step_by(8)
                                .map(|at| self.load_limb(I64, piece, at, (bytes - at).min(8)))
                                .collect(),
                            None => self.words(piece, marks),
                        };
                        let room = &mut stack[offset as usize / 8..][..bytes.div_ceil(8) as usize];
                        for (room, word) in room.iter_mut().zip(words) {
                            *room = Some(word);
                        }
                    }
                }
            }
        }
        (registers, stack)
    }
}

impl<'ir> Translator<'_, 'ir> {
    /// Starts the entry block, and takes the arguments. Gives the further ones of a variadic function.
    pub(super) fn enter(&mut self, function: &ssa::Func<'ir>, entry: Block<'ir>, abi: &Abi) -> Option<Spare> {
        let machine = self.emit.machine;
        let results: Vec<Shape> =
            function.function_type.as_function().unwrap_or_default().1.into_iter().map(Shape::of).collect();
        let record = ResultRecord::of(machine, &results);
        let mut layout = Arguments::default();
        if record.is_some() {
            layout.add(machine, POINTER, ResultRecord::marks());
        }
        for (index, argument) in entry.arguments().enumerate() {
            layout.add(machine, self.shape(argument), abi.argument(index));
        }
        let mut params = layout.registers.clone();
        if function.variadic {
            params.extend(self.emit.spare_registers(layout.used));
        }
        let types: Vec<Type> = params.iter().map(|parameter| parameter.value_type).collect();
        let returns = if record.is_some() { Vec::new() } else { result_parameters(&results, abi) };
        self.emit.builder.func.signature = self.emit.signature(params, returns);

        let (block, passed) = self.emit.block_with(&types);
        self.emit.builder.switch_to_block(block);
        let named = &layout.places[usize::from(record.is_some())..];
        for (index, (argument, places)) in entry.arguments().zip(named).enumerate() {
            let shape = self.shape(argument);
            let receive = |(ty, &place): (Type, &Place)| match place {
                Place::Register(parameter) => passed[parameter],
                Place::Stack { offset, .. } if abi.argument(index).byval.is_some() => self.emit.stack_argument(offset),
                Place::Stack { offset, .. } => self.emit.load_piece(ty, offset),
            };
            let parts = pieces(shape).into_iter().zip(places).map(receive).collect();
            let value = self.emit.join(shape, parts);
            self.values.insert(argument, value);
        }
        self.result_record = record.map(|record| {
            let slot = self.emit.slot(8);
            self.emit.ins().stack_store(I64, passed[0], slot, 0);
            (record, slot)
        });
        function.variadic.then(|| Spare { named: layout.used, registers: passed[layout.registers.len()..].into() })
    }

    pub(super) fn leave(&mut self, results: &[Value<'ir>]) {
        self.release_frame();
        let Some((record, slot)) = &self.result_record else {
            let passed: Vec<ir::Value> =
                results.iter().flat_map(|result| self.emit.split(&self.values[result])).collect();
            self.emit.ins().return_(&passed);
            return;
        };
        let address = self.emit.ins().stack_load(I64, I64, *slot, 0);
        for (result, &offset) in results.iter().zip(&record.offsets) {
            self.emit.store(&self.values[result], address, offset);
        }
        self.emit.ins().return_(&[]);
    }
}
