//! Limited-memory BFGS for convex losses.
//!
//! It is written here for two things that general optimizers lack: a diagonal preconditioner, and
//! a line search that ends quietly at the noise floor of a loss computed in single precision.

use std::collections::VecDeque;

use crate::base::{Result, Runtime, memory};
use crate::math::dot;

const MEMORY: usize = 8;
const MAX_ITERATIONS: usize = 200;
const MAX_HALVINGS: usize = 24;
/// The search ends when `PATIENCE` steps in a row each gain less than this share of the loss.
const TOLERANCE: f64 = 3e-4;
const PATIENCE: usize = 3;

struct Step {
    moved: Vec<f64>,
    gradient_change: Vec<f64>,
    curvature: f64,
}

/// Improves `point` in place. `loss` returns the value and overwrites the gradient.
/// `preconditioner` estimates the inverse Hessian's diagonal, and repeats to fill the point.
pub(crate) fn minimize(
    point: &mut [f64],
    preconditioner: &[f64],
    runtime: &Runtime,
    mut loss: impl FnMut(&[f64], &mut [f64]) -> f64,
) -> Result<()> {
    // The history, and eight more vectors. Other threads may be at the same work.
    memory::require_per_thread((2 * MEMORY + 8) * size_of_val(point))?;
    let diagonal = preconditioner.repeat(point.len() / preconditioner.len());
    let mut gradient = vec![0.0; point.len()];
    let mut value = loss(point, &mut gradient);
    let (mut next, mut next_gradient) = (gradient.clone(), gradient.clone());
    let mut history = VecDeque::with_capacity(MEMORY);
    let mut small_gains = 0;
    for _ in 0..MAX_ITERATIONS {
        runtime.check()?;
        let ascent = newton_estimate(&gradient, &history, &diagonal);
        let slope = dot(&ascent, &gradient);
        let accepted = (0..MAX_HALVINGS as i32).find_map(|halvings| {
            let length = 0.5_f64.powi(halvings);
            next.iter_mut()
                .zip(&*point)
                .zip(&ascent)
                .for_each(|((next, x), up)| *next = x - length * up);
            Some(loss(&next, &mut next_gradient))
                .filter(|&new| new <= value - 1e-4 * length * slope)
        });
        let Some(next_value) = accepted else { break };

        let difference = |new: &[f64], old: &[f64]| {
            new.iter().zip(old).map(|(new, old)| new - old).collect::<Vec<_>>()
        };
        let (moved, gradient_change) =
            (difference(&next, point), difference(&next_gradient, &gradient));
        let curvature = dot(&moved, &gradient_change);
        if curvature > 1e-12 * value {
            history.truncate(MEMORY - 1);
            history.push_front(Step { moved, gradient_change, curvature });
        }
        small_gains = if value - next_value <= TOLERANCE * value { small_gains + 1 } else { 0 };
        point.copy_from_slice(&next);
        std::mem::swap(&mut gradient, &mut next_gradient);
        value = next_value;
        if small_gains == PATIENCE {
            break;
        }
    }
    Ok(())
}

/// The two-loop recursion: the inverse Hessian estimate times the gradient. Newest steps are first.
fn newton_estimate(gradient: &[f64], history: &VecDeque<Step>, diagonal: &[f64]) -> Vec<f64> {
    let add = |sum: &mut [f64], factor: f64, term: &[f64]| {
        sum.iter_mut().zip(term).for_each(|(sum, x)| *sum += factor * x)
    };
    let mut estimate = gradient.to_vec();
    let mut factors = [0.0; MEMORY];
    for (step, factor) in history.iter().zip(&mut factors) {
        *factor = dot(&step.moved, &estimate) / step.curvature;
        add(&mut estimate, -*factor, &step.gradient_change);
    }
    let scale = history.front().map_or(1.0, |step| {
        step.curvature
            / step.gradient_change.iter().zip(diagonal).map(|(y, d)| y * y * d).sum::<f64>()
    });
    estimate.iter_mut().zip(diagonal).for_each(|(x, d)| *x *= scale * d);
    for (step, factor) in history.iter().zip(factors).rev() {
        let correction = factor - dot(&step.gradient_change, &estimate) / step.curvature;
        add(&mut estimate, correction, &step.moved);
    }
    estimate
}
