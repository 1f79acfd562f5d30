//! Functions and calls.
//!
//! Each tensor result is a whole buffer that the caller owns. An argument is only read, unless it is marked, or all
//! calls of the function are known and it updates that argument: then the caller gives the buffer up.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Attr, Block, Op, Type, TypeKind, Value, Values};
use skewer_upstream::func;

use super::branches::tensors_among;
use super::flow::Functions;
use super::handover::{Parcel, Terms};
use super::intent::Intent;
use super::storage::{LASTING, Ownership};
use super::tensor::{Contents, Tensor};
use super::{Walk, buffers, constants, unsupported};
use crate::Result;
use crate::support::{blocks_of, is_memref, is_tensor, rebuild};

/// On a function that Skewer made, and on its calls: the parameters whose buffers the caller gives up.
pub const TAKES: &str = "skewer.takes";
/// On such a function, and on its calls: that its results lie in the buffers of its arguments.
pub const VIEWS: &str = "skewer.views";

pub fn is_taken(op: Op<'_>, index: usize) -> bool {
    op.attr(TAKES).and_then(Attr::as_ints).is_some_and(|taken| taken.contains(&(index as i64)))
}

/// The types of the values that each sparse tensor is made of.
#[derive(Default)]
pub struct Layouts<'ir>(pub FxHashMap<Type<'ir>, Vec<Type<'ir>>>);

impl<'ir> Layouts<'ir> {
    /// The types of the values that one of type `ty` becomes.
    pub fn parts(&self, ty: Type<'ir>) -> Vec<Type<'ir>> {
        match ty.as_function() {
            Some((inputs, results)) => vec![ty.context().function(&self.all_parts(&inputs), &self.all_parts(&results))],
            None if ty.kind() != TypeKind::Tensor => vec![ty],
            None => self.0.get(&ty).cloned().unwrap_or_else(|| vec![buffers::plain_type(ty)]),
        }
    }

    pub fn all_parts(&self, types: &[Type<'ir>]) -> Vec<Type<'ir>> {
        types.iter().flat_map(|&ty| self.parts(ty)).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    /// The callee may write the buffer, and the caller frees it.
    Write,
    /// The callee owns the buffer.
    Take,
}

#[derive(Clone, Copy)]
struct Parameter<'ir> {
    ty: Type<'ir>,
    access: Access,
}

/// The parameters that each function has once its tensors are buffers.
pub struct Conventions<'ir>(FxHashMap<&'ir str, Vec<Parameter<'ir>>>);

fn attributes_of<'ir>(function: Op<'ir>, list: &str) -> Vec<Attr<'ir>> {
    function.attr(list).and_then(Attr::as_array).unwrap_or_default()
}

impl<'ir> Conventions<'ir> {
    pub fn of(root: Op<'ir>, functions: &Functions<'ir>, intent: &Intent<'ir>, layouts: &Layouts<'ir>) -> Result<Self> {
        let as_values: FxHashSet<&str> = root.find_all::<func::Constant>().iter().map(|it| it.value.0).collect();
        let mut conventions = FxHashMap::default();
        for (&name, function) in functions {
            let (op, entry, is_value) = (function.op, function.body.entry(), as_values.contains(name));
            let is_private = function.sym_visibility == Some("private") && op.attr("llvm.emit_c_interface").is_none();
            let (marks, mut parameters) = (attributes_of(op, "arg_attrs"), Vec::new());
            for (index, ty) in function.function_type.as_function().unwrap_or_default().0.into_iter().enumerate() {
                let marks = marks.get(index).and_then(|marks| marks.as_dictionary()).unwrap_or_default();
                let mark = |name: &str| marks.iter().find(|(key, _)| *key == name).map(|(_, value)| *value);
                let writable = mark("bufferization.writable").and_then(Attr::as_int).map(|truth| truth != 0);
                let is_written =
                    mark("bufferization.access").and_then(Attr::as_str).is_some_and(|it| it.contains("write"));
                let layout =
                    mark("bufferization.buffer_layout").filter(|_| ty.kind() == TypeKind::Tensor && !ty.is_sparse());
                if is_value && (layout.is_some() || is_written && entry.is_none()) {
                    return Err(op.error(
                        "is used as a value, so its tensors can have no layout of their own and cannot be written",
                    ));
                }
                let access = match entry {
                    _ if is_taken(op, index) => Access::Take,
                    None if is_written => Access::Write,
                    None => Access::Read,
                    Some(_) if is_value || writable == Some(false) || op.attr(TAKES).is_some() => Access::Read,
                    Some(entry) if is_private && layout.is_none() && intent.is_updated(entry.argument(index)) => {
                        Access::Take
                    }
                    Some(_) if writable == Some(true) && !ty.is_sparse() => Access::Write,
                    Some(_) => Access::Read,
                };
                let types = match layout {
                    Some(layout) => vec![with_layout(op, ty, layout)?],
                    None => layouts.parts(ty),
                };
                parameters.extend(types.into_iter().map(|ty| Parameter { ty, access }));
            }
            conventions.insert(name, parameters);
        }
        Ok(Self(conventions))
    }
}

fn with_layout<'ir>(function: Op<'ir>, tensor: Type<'ir>, layout: Attr<'ir>) -> Result<Type<'ir>> {
    let shape =
        tensor.shape().filter(|shape| layout.as_affine_map().is_none_or(|map| map.dimension_count() == shape.len()));
    let ty = shape.map(|shape| tensor.element().memref_in(&shape, Some(layout), None));
    ty.filter(|ty| ty.as_memref().is_some())
        .ok_or_else(|| function.error(format!("has a layout that is not strided: {layout}")))
}

impl<'ir> Walk<'_, 'ir> {
    /// Rewrites an isolated op.
    pub(super) fn function(&mut self, op: Op<'ir>) -> Result {
        self.b.set_location(op.location());
        match op.cast::<func::Func>() {
            Some(function) => self.named_function(&function)?,
            None => self.regions_without_tensors(op)?,
        }
        for block in std::mem::take(&mut self.targets) {
            self.b.retain_arguments(block, |argument| !is_tensor(argument));
        }
        if op.is::<func::Func>() {
            constants::gather(op, self.b);
        }
        op.walk(&mut |inner| {
            let values = inner.results().chain(blocks_of(inner).flat_map(Block::arguments));
            for value in values.filter(|value| value.ty().kind() == TypeKind::Function) {
                self.b.set_type(value, self.module.layouts.parts(value.ty())[0]);
            }
        });
        Ok(())
    }

    fn named_function(&mut self, function: &func::Func<'ir>) -> Result {
        let (op, layouts) = (function.op, &self.module.layouts);
        let own = self
            .module
            .conventions
            .0
            .get(function.sym_name)
            .ok_or_else(|| op.error("is not at the top of its module"))?;
        let (inputs, results) = function.function_type.as_function().unwrap_or_default();
        if let Some(entry) = function.body.entry() {
            let old: Vec<Value<'ir>> = entry.arguments().collect();
            let exits = self.region(function.body, |walk| walk.define_parameters(entry, &old, own))?;
            for exit in exits.iter().filter(|exit| !exit.tensors.is_empty()) {
                if !exit.op.is::<func::Return>() {
                    return Err(unsupported(exit.op));
                }
                let tensors: Vec<_> = exit.tensors.iter().map(|tensor| (tensor.clone(), Terms::Own)).collect();
                let mut parcels = self.leave(exit, |walk| walk.hand_over(&tensors))?.into_iter();
                let mut values = Values::new();
                for value in exit.op.operands() {
                    match is_tensor(value).then(|| parcels.next()).flatten() {
                        Some(parcel) => values.extend(parcel.parts),
                        None => values.push(value),
                    }
                }
                func::return_(self.b, &values);
                self.b.erase(exit.op);
            }
            if entry.argument_count() > old.len() {
                self.b.retain_arguments(entry, |argument| argument.index() >= old.len());
            }
        }
        let types: Vec<_> = own.iter().map(|parameter| parameter.ty).collect();
        let ty = op.context().function(&types, &layouts.all_parts(&results));
        self.b.set_attr(op, "function_type", Some(ty.to_attr()));
        self.spread_attributes(op, "arg_attrs", &inputs);
        self.spread_attributes(op, "res_attrs", &results);
        [TAKES, VIEWS].into_iter().for_each(|name| self.b.set_attr(op, name, None));
        Ok(())
    }

    /// Gives each part of a value of `types` the attributes that the value had in `list`.
    fn spread_attributes(&mut self, op: Op<'ir>, list: &str, types: &[Type<'ir>]) {
        let (old, mut new) = (attributes_of(op, list), Vec::new());
        for (attributes, &ty) in old.iter().zip(types) {
            new.extend(std::iter::repeat_n(*attributes, self.module.layouts.parts(ty).len()));
        }
        if new.len() > old.len() {
            self.b.set_attr(op, list, Some(op.context().array_attr(&new)));
        }
    }

    fn define_parameters(&mut self, entry: Block<'ir>, old: &[Value<'ir>], mut parameters: &[Parameter<'ir>]) {
        if !old.iter().any(|&argument| is_tensor(argument)) {
            return;
        }
        for &argument in old {
            let ty = argument.ty();
            let own = parameters.split_off(..self.module.layouts.parts(ty).len()).expect("each part has a parameter");
            self.b.set_location(argument.location());
            if !is_tensor(argument) {
                let new = self.b.add_argument(entry, ty);
                self.b.replace_uses(argument, new);
                continue;
            }
            let parts: Values<'ir> = own.iter().map(|part| self.b.add_argument(entry, part.ty)).collect();
            let storage = match own[0].access {
                Access::Read => LASTING,
                Access::Write => self.storages.add(Ownership::Exclusive, &[]),
                Access::Take => self.storages.add(Ownership::Owned(super::tensor::buffers_among(&parts)), &[]),
            };
            let sizes = self.measure(ty, &parts);
            self.define(argument, Tensor { ty, sizes, contents: Contents::Stored(parts, storage) });
        }
    }

    /// Rewrites a call of the function `callee`, or of a function value.
    pub(super) fn call(&mut self, op: Op<'ir>, callee: Option<&str>) -> Result {
        let layouts = &self.module.layouts;
        let parameters = callee.and_then(|name| self.module.conventions.0.get(name));
        let (mut place, mut wanted) = (0, Vec::new());
        for operand in op.operands() {
            let types = layouts.parts(operand.ty());
            wanted.push(parameters.map_or(Parameter { ty: types[0], access: Access::Read }, |all| all[place]));
            place += types.len();
        }
        let taken = op.operands().zip(&wanted).filter(|(operand, it)| is_tensor(*operand) && it.access == Access::Take);
        let taken: Vec<_> = taken.map(|(operand, _)| (self.tensor(operand), Terms::Own)).collect();
        let mut parcels = self.hand_over(&taken).into_iter();
        let (mut operands, mut lenders) = (Values::new(), Vec::new());
        for (operand, Parameter { ty, access }) in op.operands().zip(wanted) {
            if !is_tensor(operand) {
                operands.push(operand);
            } else if access == Access::Take {
                operands.extend(parcels.next().into_iter().flat_map(|parcel| parcel.parts));
            } else {
                let tensor = self.tensor(operand);
                let tensor = if access == Access::Write { self.updatable(tensor) } else { tensor };
                let (parts, tensor) = match tensor.ty.is_sparse() {
                    true => (tensor.parts().into(), tensor),
                    false => {
                        self.conform(tensor, ty).map(|(buffer, tensor)| (Values::from_slice(&[buffer]), tensor))?
                    }
                };
                operands.extend(parts);
                lenders.extend(tensor.storage());
            }
        }
        let (inputs, results): (Vec<_>, Vec<_>) =
            (op.operands().map(Value::ty).collect(), op.results().map(Value::ty).collect());
        let new = rebuild(self.b, op, &operands, &layouts.all_parts(&results));
        self.spread_attributes(new, "arg_attrs", &inputs[usize::from(callee.is_none())..]);
        self.spread_attributes(new, "res_attrs", &results);
        [TAKES, VIEWS].into_iter().for_each(|name| self.b.set_attr(new, name, None));
        self.define_results(op, new, op.attr(VIEWS).map(|_| &lenders[..]))
    }

    /// Defines the results of the call `op` as those of `new`. They lie in `lenders`, if any are given.
    fn define_results(&mut self, op: Op<'ir>, new: Op<'ir>, lenders: Option<&[super::storage::StorageId]>) -> Result {
        let (mut values, tensors) = (new.results(), tensors_among(op.results()));
        for result in op.results() {
            let parts: Values<'ir> = values.by_ref().take(self.module.layouts.parts(result.ty()).len()).collect();
            let mut parcel = Parcel::owned(parts);
            if let Some(lenders) = lenders {
                (parcel.is_owned, parcel.lenders) = (super::handover::Flag::Known(false), lenders.into());
            }
            if tensors.contains(&result) {
                let tensor = self.receive(result.ty(), None, parcel);
                self.define(result, tensor);
            } else if lenders.is_some() && is_memref(result) {
                let tensor = self.receive(result.ty(), None, parcel);
                let tensor = self.hold(tensor);
                self.expose(result, tensor, true)?;
            } else {
                self.b.replace_uses(result, parcel.parts[0]);
            }
        }
        Ok(())
    }
}
