//! The dialect's rules on types and shapes.

use skewer_framework::smallvec::SmallVec;
use skewer_framework::{Region, Type, TypeKind, Value, Verify};

use crate::ops::{Attention, Scan, Scatter, Sort, Topk, Yield};

type Checked<T = ()> = Result<T, String>;
type Shape = SmallVec<[Option<i64>; 4]>;

fn require(holds: bool, message: &str) -> Checked {
    holds.then_some(()).ok_or_else(|| message.to_owned())
}

fn shape(tensor: Value<'_>) -> Checked<Shape> {
    let ty = tensor.ty();
    let is_plain = ty.kind() == TypeKind::Tensor && ty.encoding().is_none();
    ty.shape().filter(|_| is_plain).ok_or_else(|| format!("takes dense tensors of known rank, not {ty}"))
}

fn element(tensor: Value<'_>) -> Type<'_> {
    tensor.ty().element()
}

/// Whether two shapes can be equal when the program runs.
fn agree(lhs: &[Option<i64>], rhs: &[Option<i64>]) -> bool {
    lhs.len() == rhs.len() && lhs.iter().zip(rhs).all(|(lhs, rhs)| lhs == rhs || lhs.is_none() || rhs.is_none())
}

/// The shape of `tensor` without `dimension`.
fn across(tensor: Value<'_>, dimension: u32) -> Checked<Shape> {
    let mut shape = shape(tensor)?;
    require((dimension as usize) < shape.len(), &format!("has no dimension {dimension} in {}", tensor.ty()))?;
    shape.remove(dimension as usize);
    Ok(shape)
}

fn verify_results<'ir>(outputs: &[Value<'ir>], results: &[Value<'ir>]) -> Checked {
    let is_alike = outputs.iter().map(|it| it.ty()).eq(results.iter().map(|it| it.ty()));
    require(is_alike, "needs a result of the type of each output")
}

fn verify_body<'ir>(body: Region<'ir>, arguments: &[Type<'ir>], answer: Type<'ir>) -> Checked {
    let block = body.entry().filter(|_| body.blocks().count() == 1).ok_or("needs a body of one block")?;
    let listed = arguments.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
    let takes_them = block.arguments().map(Value::ty).eq(arguments.iter().copied());
    require(takes_them, &format!("needs a body that takes ({listed})"))?;
    let yielded = block.last().and_then(|end| end.cast::<Yield>()).map(|end| end.value.ty());
    require(yielded == Some(answer), &format!("needs a body that ends with a 'tm_tensor.yield' of {answer}"))
}

impl Verify for Scan<'_> {
    fn verify(&self) -> Checked {
        let (&[input], &[totals, last]) = (&self.inputs[..], &self.outputs[..]) else {
            return Err("needs one input and two outputs".into());
        };
        let ty = element(input);
        require(agree(&shape(input)?, &shape(totals)?), "needs a first output of the input's shape")?;
        let is_row = agree(&across(input, self.dimension)?, &shape(last)?);
        require(is_row, "needs a second output of the input's shape without the dimension")?;
        require(element(totals) == ty && element(last) == ty, "needs one element type")?;
        verify_results(&self.outputs, &self.results)?;
        verify_body(self.body, &[ty, ty], ty)
    }
}

impl Verify for Scatter<'_> {
    fn verify(&self) -> Checked {
        let (&[slices, offsets], &[output]) = (&self.inputs[..], &self.outputs[..]) else {
            return Err("needs two inputs and one output".into());
        };
        let (slice, whole, ty) = (across(slices, 0)?, shape(output)?, element(output));
        let wanted = [shape(slices)?[0], Some(self.dimension_map.0.len() as i64)];
        require(agree(&shape(offsets)?, &wanted), "needs a row of offsets for each slice, as long as 'dimension_map'")?;
        require(matches!(element(offsets).kind(), TypeKind::Int(8..=64) | TypeKind::Index), "needs integer offsets")?;
        require(!element(offsets).is_unsigned(), "needs signless offsets")?;
        require(element(slices) == ty, "needs slices of the output's element type")?;
        let first = whole.len().checked_sub(slice.len()).ok_or("has slices of more dimensions than its output")?;
        let exceeds = |(part, all): (&Option<i64>, &Option<i64>)| all.is_some() && part > all;
        require(!slice.iter().zip(&whole[first..]).any(exceeds), "has slices that are larger than its output")?;
        for (place, dimension) in self.dimension_map.0.iter().enumerate() {
            let is_new =
                (0..whole.len() as i64).contains(dimension) && !self.dimension_map.0[..place].contains(dimension);
            require(is_new, "needs distinct dimensions of its output in 'dimension_map'")?;
        }
        let is_placed = |dimension| self.dimension_map.0.contains(&dimension);
        require((0..first as i64).all(is_placed), "needs an offset for each dimension that its slices lack")?;
        verify_results(&self.outputs, &self.results)?;
        verify_body(self.body, &[ty, ty], ty)
    }
}

impl Verify for Sort<'_> {
    fn verify(&self) -> Checked {
        require(self.inputs.is_empty() && !self.outputs.is_empty(), "needs outputs, and no inputs")?;
        across(self.outputs[0], self.dimension)?;
        for &output in &self.outputs {
            require(agree(&shape(output)?, &shape(self.outputs[0])?), "needs outputs of one shape")?;
        }
        verify_results(&self.outputs, &self.results)?;
        let pairs: Vec<Type<'_>> = self.outputs.iter().flat_map(|&output| [element(output); 2]).collect();
        verify_body(self.body, &pairs, self.op.context().int(1))
    }
}

impl Verify for Topk<'_> {
    fn verify(&self) -> Checked {
        let (&[input] | &[input, _], &[best, indices]) = (&self.inputs[..], &self.outputs[..]) else {
            return Err("needs one or two inputs and two outputs".into());
        };
        let (ty, context) = (element(input), self.op.context());
        let is_alike = agree(&across(input, self.dimension)?, &across(best, self.dimension)?) && element(best) == ty;
        require(is_alike, "needs a first output like the input, but for its length along the dimension")?;
        require(agree(&shape(best)?, &shape(indices)?), "needs outputs of one shape")?;
        require([context.int(32), context.int(64)].contains(&element(indices)), "needs indices of i32 or i64")?;
        if let Some(&given) = self.inputs.get(1) {
            let fits = agree(&shape(given)?, &shape(input)?) && element(given) == element(indices);
            require(fits, "needs a second input with the shape of the first, and the type of the indices")?;
        }
        verify_results(&self.outputs, &self.results)?;
        verify_body(self.body, &[ty, ty], context.int(1))
    }
}

impl Verify for Attention<'_> {
    fn verify(&self) -> Checked {
        let (&[query, key, value] | &[query, key, value, _], &[output]) = (&self.inputs[..], &self.outputs[..]) else {
            return Err("needs three or four inputs and one output".into());
        };
        let are_floats = [query, key, value, output].iter().all(|&tensor| element(tensor).is_float());
        require(are_floats, "needs tensors of floats")?;
        let last_two = |tensor: Value<'_>| match shape(tensor)?[..] {
            [.., rows, columns] => Ok((rows, columns)),
            _ => Err(format!("needs two dimensions or more, not {}", tensor.ty())),
        };
        let ((queries, depth), (keys, _), (_, width)) = (last_two(query)?, last_two(key)?, last_two(value)?);
        let batch = shape(query)?;
        let expect = |name: &str, tensor: Value<'_>, matrix: [Option<i64>; 2]| {
            let fits = agree(&shape(tensor)?, &[&batch[..batch.len() - 2], &matrix].concat());
            require(fits, &format!("has {name} of {}, which does not fit the other shapes", tensor.ty()))
        };
        expect("a key", key, [keys, depth])?;
        expect("a value", value, [keys, width])?;
        expect("an output", output, [queries, width])?;
        if let Some(&mask) = self.inputs.get(3) {
            expect("a mask", mask, [queries, keys])?;
            let ty = element(mask);
            require(ty.is_float() || ty == self.op.context().int(1), "needs a mask of floats or of i1")?;
        }
        verify_results(&self.outputs, &self.results)
    }
}
