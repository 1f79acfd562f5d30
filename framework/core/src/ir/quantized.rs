//! The types of the `quant` dialect.

use super::{Attr, Type};
use crate::ffi::mlir;

/// The parts of a `!quant.uniform` type. A stored integer `q` stands for `(q - zero_point) * scale`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct QuantizedType<'ir> {
    /// The signless integer that is stored.
    pub storage: Type<'ir>,
    /// Whether that is read as signed.
    pub is_signed: bool,
    /// The least and the greatest integer that may be stored.
    pub range: [i64; 2],
    /// The axes along which the scale and the zero point change, outermost first.
    pub axes: Vec<QuantizedAxis>,
    /// One for each block, in row-major order.
    pub scales: Vec<f64>,
    /// One for each scale.
    pub zero_points: Vec<i64>,
}

/// How one dimension of a quantised tensor is cut into blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QuantizedAxis {
    /// The dimension of the tensor.
    pub dimension: usize,
    /// How many neighbours share a scale.
    pub block_size: i64,
    /// How many blocks there are.
    pub block_count: i64,
}

impl<'ir> Type<'ir> {
    /// The parts of a `!quant.uniform` type: for the whole tensor, for each channel, or for blocks.
    pub fn as_quantized(self) -> Option<QuantizedType<'ir>> {
        let raw = self.raw;
        let (axes, scales, zero_points) = if mlir!(mlirTypeIsAUniformQuantizedType(raw)) {
            let scale = mlir!(mlirUniformQuantizedTypeGetScale(raw));
            (Vec::new(), vec![scale], vec![mlir!(mlirUniformQuantizedTypeGetZeroPoint(raw))])
        } else if mlir!(mlirTypeIsAUniformQuantizedPerAxisType(raw)) {
            let channels = 0..mlir!(mlirUniformQuantizedPerAxisTypeGetNumDims(raw));
            let dimension = mlir!(mlirUniformQuantizedPerAxisTypeGetQuantizedDimension(raw)) as usize;
            (
                vec![QuantizedAxis { dimension, block_size: 1, block_count: channels.end as i64 }],
                channels.clone().map(|at| mlir!(mlirUniformQuantizedPerAxisTypeGetScale(raw, at))).collect(),
                channels.map(|at| mlir!(mlirUniformQuantizedPerAxisTypeGetZeroPoint(raw, at))).collect(),
            )
        } else if mlir!(mlirTypeIsAUniformQuantizedSubChannelType(raw)) {
            self.blocks()?
        } else {
            return None;
        };
        let storage = Type::wrap(mlir!(mlirQuantizedTypeGetStorageType(raw)));
        Some(QuantizedType {
            storage: self.context().int(storage.bits().filter(|_| storage.is_int())?),
            is_signed: mlir!(mlirQuantizedTypeIsSigned(raw)),
            range: [mlir!(mlirQuantizedTypeGetStorageTypeMin(raw)), mlir!(mlirQuantizedTypeGetStorageTypeMax(raw))],
            axes,
            scales,
            zero_points,
        })
    }

    fn blocks(self) -> Option<(Vec<QuantizedAxis>, Vec<f64>, Vec<i64>)> {
        let raw = self.raw;
        let scales = Attr::wrap(mlir!(mlirUniformQuantizedSubChannelTypeGetScales(raw)));
        let zero_points = Attr::wrap(mlir!(mlirUniformQuantizedSubChannelTypeGetZeroPoints(raw))).elements()?;
        let counts = scales.ty().shape()?;
        let axis = |at| {
            let dimension = mlir!(mlirUniformQuantizedSubChannelTypeGetQuantizedDimension(raw, at)) as usize;
            let block_size = mlir!(mlirUniformQuantizedSubChannelTypeGetBlockSize(raw, at));
            Some(QuantizedAxis { dimension, block_size, block_count: (*counts.get(dimension)?)? })
        };
        let axes = 0..mlir!(mlirUniformQuantizedSubChannelTypeGetNumBlockSizes(raw));
        let mut axes: Vec<QuantizedAxis> = axes.map(axis).collect::<Option<_>>()?;
        axes.sort_by_key(|axis| axis.dimension);
        let is_signed = mlir!(mlirQuantizedTypeIsSigned(raw));
        let number = |attr: Attr<'ir>| if is_signed { attr.as_int() } else { attr.as_unsigned().map(|it| it as i64) };
        let scales = scales.elements()?.into_iter().map(Attr::as_float).collect::<Option<_>>()?;
        Some((axes, scales, zero_points.into_iter().map(number).collect::<Option<_>>()?))
    }
}
