//! How an interface names its options in a sentence.

/// The names of options in one interface. `name` is always that of the Rust field.
pub trait Terms {
    /// An option alone, such as `--label-column`.
    fn option(&self, name: &str) -> String;

    /// An option with a value, such as `--unranked last`.
    fn option_set_to(&self, name: &str, value: &str) -> String;
}

/// Something to tell the user, such as a notice, that each interface words in its own terms.
pub trait Wording {
    /// One sentence.
    fn words(&self, terms: &dyn Terms) -> String;
}

/// The command's terms, which JSON and the Rust API use too.
#[derive(Clone, Copy, Debug)]
pub struct Flags;

impl Terms for Flags {
    fn option(&self, name: &str) -> String {
        // Where the library takes counts, the command takes their column.
        format!("--{}", if name == "counts" { "count_column" } else { name }.replace('_', "-"))
    }

    fn option_set_to(&self, name: &str, value: &str) -> String {
        format!("{} {value}", self.option(name))
    }
}
