//! Prints, for each line of SMILES, its fragments and their counts as JSON.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for line in std::io::stdin().lines() {
        println!("{}", serde_json::to_string(labelrank::Molecule::parse(&line?)?.counts())?);
    }
    Ok(())
}
