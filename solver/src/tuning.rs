//! The main constants of the layout's search.

/// The constants that `tester tune` can vary. `solver --help` says what each does.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    pub length_weight: f64,
    pub pocket_worth: f64,
    pub compactness: f64,
    pub hot: f64,
    pub cold: f64,
    pub starts: usize,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning {
            length_weight: 1.05,
            pocket_worth: 2.9,
            compactness: 0.45,
            hot: 0.9,
            cold: 0.05,
            starts: 20,
        }
    }
}
