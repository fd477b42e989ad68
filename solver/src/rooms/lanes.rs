//! Vector arithmetic that gives the same bits on every CPU: the order of the operations is fixed,
//! and Rust never fuses a multiplication with an addition.

/// The units in each hidden layer.
pub const WIDTH: usize = 64;
/// The floats in one AVX2 register.
const REGISTER: usize = 8;

/// One number for each unit of a layer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub struct Lanes(pub [f32; WIDTH]);

impl Lanes {
    /// All zeros.
    pub const ZERO: Lanes = Lanes([0.0; WIDTH]);

    /// Adds `scale` times `other`.
    #[inline(always)]
    pub fn add_scaled(&mut self, scale: f32, other: &Lanes) {
        for unit in 0..WIDTH {
            self.0[unit] += scale * other.0[unit];
        }
    }

    /// Goes `share` of the way to `other`.
    #[inline(always)]
    pub fn move_towards(&mut self, other: &Lanes, share: f32) {
        for unit in 0..WIDTH {
            self.0[unit] += share * (other.0[unit] - self.0[unit]);
        }
    }

    /// Adds each of `rows` times its scale.
    #[inline(always)]
    pub fn add_product(&mut self, scales: &[f32], rows: &[Lanes]) {
        for (&scale, row) in scales.iter().zip(rows) {
            self.add_scaled(scale, row);
        }
    }

    /// As [`Lanes::add_product`], but skips the scales that are zero, as most rectified units are.
    #[inline(always)]
    pub fn add_sparse_product(&mut self, scales: &Lanes, rows: &[Lanes]) {
        let rows = &rows[..WIDTH];
        for unit in scales.active() {
            self.add_scaled(scales.0[unit], &rows[unit]);
        }
    }

    /// The units that are not zero.
    #[inline(always)]
    pub fn active(&self) -> impl Iterator<Item = usize> {
        let half = |units: &[f32]| {
            let bit = |(unit, value): (usize, &f32)| u32::from(*value != 0.0) << unit;
            u64::from(units.iter().enumerate().map(bit).fold(0, |all, one| all | one))
        };
        let mut left = half(&self.0[..32]) | half(&self.0[32..]) << 32;
        std::iter::from_fn(move || {
            (left != 0).then(|| {
                let unit = left.trailing_zeros() as usize;
                left &= left - 1;
                unit
            })
        })
    }

    /// Zero wherever `gate` is not positive.
    #[inline(always)]
    pub fn gated(mut self, gate: &Lanes) -> Lanes {
        for unit in 0..WIDTH {
            self.0[unit] = if gate.0[unit] > 0.0 { self.0[unit] } else { 0.0 };
        }
        self
    }

    /// The inner product.
    #[inline(always)]
    pub fn dot(&self, other: &Lanes) -> f32 {
        let mut sums = [0.0; REGISTER];
        for (ours, theirs) in self.0.chunks_exact(REGISTER).zip(other.0.chunks_exact(REGISTER)) {
            for lane in 0..REGISTER {
                sums[lane] += ours[lane] * theirs[lane];
            }
        }
        sums.iter().sum()
    }
}
