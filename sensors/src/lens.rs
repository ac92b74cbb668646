//! Between pixels and directions, as OpenCV and ROS model a lens.

use nalgebra::{Matrix2, Vector2, Vector3};

/// How a camera maps directions to pixels. The centre of the top left pixel is (0, 0).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraCalibration {
    /// Width and height, in pixels.
    pub size: [usize; 2],
    /// Across and down, in pixels.
    pub focal_length: [f64; 2],
    /// The pixel on the optical axis.
    pub principal_point: [f64; 2],
    /// The pixels across per unit of y over z.
    pub skew: f64,
    /// k1, k2, p1, p2 and k3 of the plumb-bob model.
    pub distortion: [f64; 5],
    /// How far to the right of its pair's left camera it is.
    pub baseline: f64,
}

impl CameraCalibration {
    /// K, row by row.
    pub fn matrix(&self) -> [f64; 9] {
        let ([fx, fy], [cx, cy]) = (self.focal_length, self.principal_point);
        [fx, self.skew, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]
    }

    /// How far objects can be made out. Beyond this, a metre is under four pixels.
    pub(crate) fn sight_range(&self) -> f64 {
        self.focal_length[0] / 4.0
    }

    /// The pixel of the picture that is nearest to where a point falls. `None` for a point behind the lens.
    pub(crate) fn nearest_pixel(&self, point: Vector3<f64>) -> Option<[usize; 2]> {
        let (seen, _) = self.distort((point.x > 0.0).then(|| -point.yz() / point.x)?);
        let offset = [self.focal_length[0] * seen.x + self.skew * seen.y, self.focal_length[1] * seen.y];
        let pixel = |axis: usize| (offset[axis] + self.principal_point[axis]).round() as usize;
        Some([0, 1].map(|axis| pixel(axis).min(self.size[axis] - 1)))
    }

    /// Where a pixel looks, with x forward and z up. `None` if the distortion folds the picture over before it.
    pub(crate) fn direction(&self, [column, row]: [usize; 2]) -> Option<Vector3<f64>> {
        let y = (row as f64 - self.principal_point[1]) / self.focal_length[1];
        let seen =
            Vector2::new((column as f64 - self.principal_point[0] - self.skew * y) / self.focal_length[0], y);
        let mut ideal = seen;
        for _ in 0..30 {
            let (distorted, jacobian) = self.distort(ideal);
            if jacobian.determinant() <= 0.0 || jacobian.trace() <= 0.0 {
                break;
            }
            if (distorted - seen).norm() < 1e-9 {
                return Some(Vector3::new(1.0, -ideal.x, -ideal.y));
            }
            ideal -= jacobian.try_inverse()? * (distorted - seen);
        }
        None
    }

    /// Brown and Conrady's distortion of a point of the ideal image plane, and its derivative.
    fn distort(&self, point: Vector2<f64>) -> (Vector2<f64>, Matrix2<f64>) {
        let ([k1, k2, p1, p2, k3], [x, y], r2) = (self.distortion, point.into(), point.norm_squared());
        let radial = 1.0 + r2 * (k1 + r2 * (k2 + r2 * k3));
        let radial_slope = k1 + r2 * (2.0 * k2 + 3.0 * r2 * k3);
        let tangential = Vector2::new(
            2.0 * p1 * x * y + p2 * (r2 + 2.0 * x * x),
            p1 * (r2 + 2.0 * y * y) + 2.0 * p2 * x * y,
        );
        let mixed = 2.0 * (p1 * x + p2 * y);
        let tangential_slope =
            Matrix2::new(2.0 * p1 * y + 6.0 * p2 * x, mixed, mixed, 6.0 * p1 * y + 2.0 * p2 * x);
        let jacobian =
            Matrix2::identity() * radial + point * point.transpose() * 2.0 * radial_slope + tangential_slope;
        (point * radial + tangential, jacobian)
    }
}
