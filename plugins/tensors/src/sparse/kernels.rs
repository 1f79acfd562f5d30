//! Moves ops to functions in a nested module.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Attr, Block, Builder, NewOp, Op, Position, Type, Value, Values, match_op};
use skewer_upstream::{arith, bufferization, func, linalg, tensor};

use super::{admission, is_sparse, ops};
use crate::bufferize::{TAKES, VIEWS};
use crate::prepare;
use crate::support::{Names, blocks_of, captures, is_tensor, rebuild, terminator, types_of};

/// On the module around the kernels' own. No module of the program's is nested twice, so passes can name that one.
const NEST: &str = "skewer.kernels";
/// On a structured op: its kernel, which may turn out not to be understood.
const TRIAL: &str = "skewer.trial";
/// On a declaration whose only purpose is to learn what its parameter becomes.
pub const PROBE: &str = "skewer.probe";

pub struct Kernels<'ir> {
    root: Op<'ir>,
    pub nest: Op<'ir>,
    names: Names,
}

/// Whether a sparse tensor has just been made, and so stores nothing.
pub fn is_new(value: Value<'_>) -> bool {
    let is_blank = |op: Op<'_>| {
        op.is::<tensor::Empty>() || op.cast::<bufferization::AllocTensor>().is_some_and(|it| it.copy.is_none())
    };
    is_sparse(value) && value.defining_op().is_some_and(is_blank)
}

/// Whether the results of `op` lie in the buffers of its operands.
fn gives_views(op: Op<'_>) -> bool {
    match_op!(op {
        tensor::Cast as _ => true,
        tensor::ExtractSlice as _ => true,
        else => matches!(
            op.name().strip_prefix("sparse_tensor."),
            Some("values" | "positions" | "coordinates" | "coordinates_buffer" | "reinterpret_map" | "assemble")
        ),
    })
}

/// Whether the code for `op` updates this operand in place.
fn updates(op: Op<'_>, index: usize) -> bool {
    is_tensor(op.operand(index))
        && match_op!(op {
            linalg::Structured as nest => index >= nest.inputs.len(),
            tensor::Insert as _ => true,
            ops::Foreach as _ => index > 0,
            else => match op.name().strip_prefix("sparse_tensor.") {
                Some("load" | "compress" | "reorder_coo") => true,
                Some("disassemble") => index > 0,
                _ => false,
            },
        })
}

/// Whether upstream must see the op that defines `value`, a scalar or an operand of `user`.
fn is_copied_in<'ir>(value: Value<'ir>, user: Op<'ir>) -> bool {
    let is_listed = |constant: arith::Constant<'ir>| {
        !is_tensor(value) || constant.value.raw_elements().is_none() && !user.is::<linalg::Structured>()
    };
    value.producer().is_some_and(is_listed)
        || is_new(value) && user.is::<linalg::Structured>() && user.operands().next_back() == Some(value)
}

/// What the kernel of `op` takes, and which of those it owns.
fn inputs(op: Op<'_>) -> (Values<'_>, Vec<i64>) {
    let (mut inputs, mut taken) = (Values::new(), Vec::new());
    for (index, value) in op.operands().chain(captures(op)).enumerate() {
        if let Some(source) = value.defining_op().filter(|_| is_copied_in(value, op)) {
            inputs.extend(source.operands());
            continue;
        }
        if index < op.operand_count() && updates(op, index) {
            taken.push(inputs.len() as i64);
        }
        inputs.push(value);
    }
    (inputs, taken)
}

fn function<'ir>(b: &mut Builder<'ir>, module: Block<'ir>, name: &str, ty: Type<'ir>) -> func::Func<'ir> {
    b.at(Position::End(module), |b| func::func(b, name, ty, Some("private")))
}

pub fn functions_in(module: Block<'_>) -> FxHashMap<&str, func::Func<'_>> {
    module.ops().filter_map(Op::cast::<func::Func>).map(|function| (function.sym_name, function)).collect()
}

impl<'ir> Kernels<'ir> {
    pub fn create(root: Op<'ir>, b: &mut Builder<'ir>) -> Self {
        let module = |b: &mut Builder<'ir>, around: Op<'ir>| {
            let new = NewOp { name: "builtin.module", regions: 1, ..NewOp::default() };
            let module = b.at(Position::End(around.region(0).block()), |b| b.create(new));
            b.append_block(module.region(0), &[]);
            module
        };
        let nest = module(b, root);
        module(b, nest);
        b.set_attr(nest, NEST, Some(b.context().unit_attr()));
        Self { root, nest, names: Names::of(root) }
    }

    pub fn find(root: Op<'ir>) -> Option<Self> {
        let nest = blocks_of(root).flat_map(Block::ops).find(|op| op.attr(NEST).is_some())?;
        Some(Self { root, nest, names: Names::of(root) })
    }

    pub fn outer(&self) -> Block<'ir> {
        self.root.region(0).block()
    }

    pub fn inner(&self) -> Block<'ir> {
        terminator(self.nest.region(0).block()).region(0).block()
    }

    /// Moves the program's code in the regions of sparse ops to functions that stay behind. They are inlined later.
    pub fn protect_regions(&mut self, b: &mut Builder<'ir>) {
        let mut owners = Vec::new();
        for body in prepare::bodies(self.root) {
            body.walk(&mut |op| owners.extend((op.is::<ops::Foreach>() || admission::is_semiring(op)).then_some(op)));
        }
        for owner in owners {
            let carried = owner.cast::<ops::Foreach>().map(|it| it.initial.len());
            for block in blocks_of(owner).filter(|block| block.argument_count() > 0) {
                if !block.ops().all(admission::is_safely_folded) {
                    self.protect(b.before(owner), block, carried.unwrap_or(0));
                }
            }
        }
    }

    /// Replaces the ops of `block` with a call, which takes over the last `carried` arguments.
    fn protect(&mut self, b: &mut Builder<'ir>, block: Block<'ir>, carried: usize) {
        let (end, name, mut code) = (terminator(block), self.names.fresh("sparse.body"), Vec::new());
        code.extend(block.ops().filter(|&op| op != end && !op.is::<linalg::Counter>()));
        let results: Values<'ir> = end.operands().collect();
        let holder = skewer_upstream::scf::execute_region(b, &[]);
        let entry = b.append_block(holder.body, &[]);
        b.at(Position::End(entry), |b| {
            code.into_iter().for_each(|op| b.move_here(op));
            func::return_(b, &results);
        });
        let inputs = captures(holder.op);
        let first_carried = block.argument_count() - carried;
        let is_carried = |input: &Value<'ir>| input.argument_of() == Some(block) && input.index() >= first_carried;
        // A carried tensor that the body ignores must be given to it all the same, to be freed.
        let inputs: Values<'ir> =
            block.arguments().skip(first_carried).chain(inputs.into_iter().filter(|it| !is_carried(it))).collect();
        for &input in &inputs {
            let parameter = b.add_argument(entry, input.ty());
            crate::support::replace_inside(b, holder.op, input, parameter);
        }
        let ty = b.context().function(&types_of(&inputs), &types_of(&results));
        let body = function(b, self.outer(), &name, ty);
        b.move_block(entry, body.body, None);
        b.erase(holder.op);
        b.set_attr(body.op, TAKES, Some(b.context().i64_array_attr(&(0..carried as i64).collect::<Vec<_>>())));
        function(b, self.inner(), &name, ty);
        let call = func::call(b.before(end), &name, &inputs, &types_of(&results));
        rebuild(b, end, &call.results, &[]);
        b.erase(end);
    }

    /// Copies `op` to a new kernel, which the program's module declares, and gives that declaration.
    fn define(&mut self, b: &mut Builder<'ir>, op: Op<'ir>) -> func::Func<'ir> {
        let (name, (inputs, taken)) = (self.names.fresh("sparse.kernel"), inputs(op));
        let ty = b.context().function(&types_of(&inputs), &op.results().map(Value::ty).collect::<Vec<_>>());
        let kernel = function(b.before(op), self.inner(), &name, ty);
        b.build_block(kernel.body, &types_of(&inputs), |b, parameters| {
            let (mut parameters, mut given) = (parameters.iter().copied(), Values::new());
            let mut next = || parameters.next().expect("each input has a parameter");
            let captured = captures(op);
            for value in op.operands().chain(captured.iter().copied()) {
                given.push(match value.defining_op().filter(|_| is_copied_in(value, op)) {
                    Some(source) => {
                        let mut sizes: FxHashMap<_, _> = source.operands().map(|size| (size, next())).collect();
                        b.clone_op(source, &mut sizes).result(0)
                    }
                    None => next(),
                });
            }
            let mut mapping: FxHashMap<_, _> = captured.into_iter().zip(given.drain(op.operand_count()..)).collect();
            let copy = b.clone_op(op, &mut mapping);
            given.into_iter().enumerate().for_each(|(index, value)| b.set_operand(copy, index, value));
            func::return_(b, &copy.results().collect::<Values<'ir>>());
        });
        let declared = function(b, self.outer(), &name, ty);
        b.set_attr(declared.op, TAKES, Some(b.context().i64_array_attr(&taken)));
        b.set_attr(declared.op, VIEWS, gives_views(op).then(|| b.context().unit_attr()));
        declared
    }

    fn call(b: &mut Builder<'ir>, op: Op<'ir>, kernel: &func::Func<'ir>) {
        let results: Vec<_> = op.results().map(Value::ty).collect();
        let (inputs, sources) = (inputs(op).0, op.operands().filter(|&it| is_new(it)).collect::<FxHashSet<_>>());
        let call = func::call(b.before(op), kernel.sym_name, &inputs, &results);
        [TAKES, VIEWS].into_iter().for_each(|name| b.set_attr(call.op, name, kernel.op.attr(name)));
        b.replace(op, &call.results);
        sources
            .into_iter()
            .filter(|it| !it.is_used())
            .filter_map(Value::defining_op)
            .for_each(|source| b.erase(source));
    }

    pub fn outline(&mut self, b: &mut Builder<'ir>, op: Op<'ir>) {
        let kernel = self.define(b, op);
        Self::call(b, op, &kernel);
    }

    /// Gives a kernel to `op`, which is to replace the op after it if upstream understands that kernel.
    pub fn try_out(&mut self, b: &mut Builder<'ir>, op: Op<'ir>) {
        let kernel = self.define(b, op);
        b.set_attr(op, TRIAL, Some(b.context().string_attr(kernel.sym_name)));
    }

    /// Calls the kernels that have become loops, and gives the ops of the others.
    pub fn call_those_that_passed(&self, b: &mut Builder<'ir>) -> Vec<Op<'ir>> {
        let (declared, kernels, mut refused) = (functions_in(self.outer()), functions_in(self.inner()), Vec::new());
        for op in super::sparse_ops(self.root) {
            let Some(name) = op.attr(TRIAL).and_then(Attr::as_str) else { continue };
            let original = op.next().expect("a trial stands before its op");
            if kernels[name].op.find_all::<linalg::Structured>().iter().any(|nest| nest.op.operands().any(is_sparse)) {
                [declared[name].op, kernels[name].op].into_iter().for_each(|function| b.erase(function));
                b.erase(op);
                refused.push(original);
            } else {
                b.replace(original, &op.results().collect::<Values<'ir>>());
                Self::call(b, op, &declared[name]);
            }
        }
        refused
    }

    /// Declares, in both modules, a function that takes each sparse type.
    pub fn ask_for_layouts(&mut self, b: &mut Builder<'ir>) {
        fn add<'ir>(ty: Type<'ir>, types: &mut Vec<Type<'ir>>) {
            let (inputs, results) = ty.as_function().unwrap_or_default();
            inputs.into_iter().chain(results).for_each(|inner| add(inner, types));
            types.extend(ty.is_sparse().then_some(ty));
        }
        let (mut types, mut seen) = (Vec::new(), FxHashSet::default());
        for body in prepare::bodies(self.root) {
            body.walk(&mut |op| {
                let signature = op.cast::<func::Func>().map(|function| function.function_type);
                op.results().map(Value::ty).chain(signature).for_each(|ty| add(ty, &mut types));
            });
        }
        for ty in types.into_iter().filter(|&ty| seen.insert(ty)) {
            let (name, ty) = (self.names.fresh("sparse.layout"), b.context().function(&[ty], &[]));
            function(b, self.inner(), &name, ty);
            let probe = function(b, self.outer(), &name, ty);
            b.set_attr(probe.op, PROBE, Some(b.context().unit_attr()));
        }
    }
}
