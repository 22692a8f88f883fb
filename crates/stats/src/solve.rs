//! The maximum of a Bradley-Terry likelihood under a Gaussian prior, in natural units (logits).

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

const MOST_STEPS: usize = 200;
const CONVERGED: f64 = 1e-9;
/// Newton's step overshoots where a score is nearly perfect.
const LONGEST_STEP: f64 = 1.0;
/// Inverting takes cubic time. In a field this large the diagonal alone is nearly as good.
const LARGEST_INVERTED: usize = 1_500;
const LARGEST_DECOMPOSED: usize = 64;

pub(crate) fn logistic(lead: f64) -> f64 {
    1.0 / (1.0 + (-lead).exp())
}

/// Players whose ratings depend on each other.
pub(crate) struct Problem {
    /// For each player, everybody that it met.
    pub(crate) meetings: Vec<Vec<Meeting>>,
    pub(crate) points: Vec<f64>,
    pub(crate) prior_mean: f64,
    pub(crate) prior_precision: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Meeting {
    pub(crate) opponent: Opponent,
    pub(crate) games: f64,
}

#[derive(Clone, Copy)]
pub(crate) enum Opponent {
    Free(usize),
    Fixed(f64),
}

/// The inverse of the likelihood's curvature.
pub(crate) enum Covariance {
    Full(DMatrix<f64>),
    Diagonal(Vec<f64>),
}

/// The curvature at one point: a diagonal, less a weight for each meeting of free players.
struct Curvature {
    diagonal: DVector<f64>,
    couplings: Vec<(usize, usize, f64)>,
}

impl Opponent {
    pub(crate) fn rating(self, ratings: &[f64]) -> f64 {
        match self {
            Opponent::Free(player) => ratings[player],
            Opponent::Fixed(rating) => rating,
        }
    }
}

impl Covariance {
    pub(crate) fn of(&self, a: usize, b: usize) -> f64 {
        match self {
            Covariance::Full(matrix) => matrix[(a, b)],
            Covariance::Diagonal(variances) if a == b => variances[a],
            Covariance::Diagonal(_) => 0.0,
        }
    }
}

impl Problem {
    /// With no anchor, ratings and their errors are relative to the players' mean.
    pub(crate) fn solve(&self, has_anchor: bool) -> (Vec<f64>, Covariance) {
        let size = self.points.len();
        let mut ratings = DVector::from_element(size, self.prior_mean);
        let (mut slope, mut curvature) = self.derivatives(ratings.as_slice());
        for _ in 0..MOST_STEPS {
            let step = curvature.divide(&slope);
            let length = step.amax();
            ratings += step * (LONGEST_STEP / length).min(1.0);
            (slope, curvature) = self.derivatives(ratings.as_slice());
            if length < CONVERGED {
                break;
            }
        }
        let of_the_mean = if has_anchor { 0.0 } else { 1.0 / (self.prior_precision * size as f64) };
        let covariance = match curvature.inverse() {
            Some(inverse) => Covariance::Full(inverse.add_scalar(-of_the_mean)),
            None => {
                Covariance::Diagonal(curvature.diagonal.iter().map(|value| value.recip()).collect())
            }
        };
        (ratings.as_slice().to_vec(), covariance)
    }

    fn derivatives(&self, ratings: &[f64]) -> (DVector<f64>, Curvature) {
        let size = ratings.len();
        let mut slope = DVector::from_fn(size, |i, _| {
            self.points[i] - self.prior_precision * (ratings[i] - self.prior_mean)
        });
        let mut curvature = Curvature {
            diagonal: DVector::from_element(size, self.prior_precision),
            couplings: Vec::new(),
        };
        for (player, meetings) in self.meetings.iter().enumerate() {
            for Meeting { opponent, games } in meetings {
                let expected = logistic(ratings[player] - opponent.rating(ratings));
                let weight = games * expected * (1.0 - expected);
                slope[player] -= games * expected;
                curvature.diagonal[player] += weight;
                if let Opponent::Free(other) = opponent {
                    curvature.couplings.push((player, *other, weight));
                }
            }
        }
        (slope, curvature)
    }
}

impl Curvature {
    fn times(&self, vector: &DVector<f64>) -> DVector<f64> {
        let mut product = self.diagonal.component_mul(vector);
        for &(row, column, weight) in &self.couplings {
            product[row] -= weight * vector[column];
        }
        product
    }

    /// Solves for `target` by conjugate gradients, whose work grows with the meetings and not with
    /// the square of the players.
    fn divide(&self, target: &DVector<f64>) -> DVector<f64> {
        let mut solution = DVector::zeros(target.len());
        let mut residual = target.clone();
        let mut direction = residual.component_div(&self.diagonal);
        let mut error = residual.dot(&direction);
        let small_enough = error * 1e-12;
        for _ in 0..10 + 2 * target.len() {
            if error <= small_enough {
                break;
            }
            let moved = self.times(&direction);
            let distance = error / direction.dot(&moved);
            solution.axpy(distance, &direction, 1.0);
            residual.axpy(-distance, &moved, 1.0);
            let scaled = residual.component_div(&self.diagonal);
            let previous = std::mem::replace(&mut error, residual.dot(&scaled));
            direction = scaled + direction * (error / previous);
        }
        solution
    }

    fn inverse(&self) -> Option<DMatrix<f64>> {
        if self.diagonal.len() > LARGEST_INVERTED {
            return None;
        }
        let mut matrix = DMatrix::from_diagonal(&self.diagonal);
        for &(row, column, weight) in &self.couplings {
            matrix[(row, column)] -= weight;
        }
        inverse_by_halves(matrix)
    }
}

/// The inverse of a positive definite matrix. Nearly all of the work is then in products of matrices,
/// which the library does twenty times as fast as a decomposition.
fn inverse_by_halves(matrix: DMatrix<f64>) -> Option<DMatrix<f64>> {
    let size = matrix.nrows();
    if size <= LARGEST_DECOMPOSED {
        return Some(matrix.cholesky()?.inverse());
    }
    let (first, second) = (0..size / 2, size / 2..size);
    let block = |rows: &Range<usize>, columns: &Range<usize>| {
        matrix.view_range(rows.clone(), columns.clone())
    };
    let of_first = inverse_by_halves(block(&first, &first).into())?;
    let pull = block(&second, &first) * &of_first;
    let of_second = inverse_by_halves(block(&second, &second) - &pull * block(&first, &second))?;
    let between = -(&of_second * &pull);

    let mut inverse = matrix;
    let corner = of_first - pull.transpose() * &between;
    inverse.view_range_mut(first.clone(), first.clone()).copy_from(&corner);
    inverse.view_range_mut(first.clone(), second.clone()).tr_copy_from(&between);
    inverse.view_range_mut(second.clone(), first).copy_from(&between);
    inverse.view_range_mut(second.clone(), second).copy_from(&of_second);
    Some(inverse)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_chain_is_inverted_by_halves_as_by_decomposition() {
        let chain = DMatrix::from_fn(301, 301, |row, column| match row.abs_diff(column) {
            0 => 10.03,
            1 => -5.0,
            _ => 0.0,
        });
        let expected = chain.clone().cholesky().unwrap().inverse();
        assert!((inverse_by_halves(chain).unwrap() - expected).amax() < 1e-9);
    }
}
