//! Noticing `e>f>abcdg`, in which adjacent one-letter labels tie.
//!
//! Without declared labels, `abcdg` may as well be a name, as `AB` is beside `A` and `B` among
//! blood groups. The sign of ties is that names share letters, yet hardly ever within one row.

/// The name, if any, that is better explained as a run of one-letter labels.
pub fn likely_run<'a>(
    names: &[&'a str],
    rows: impl Iterator<Item = impl Iterator<Item = usize>>,
) -> Option<&'a str> {
    // Letters as bits; `None` for a name that cannot be a run.
    let letters: Vec<Option<u64>> = names.iter().map(|name| letter_set(name)).collect();
    let alphabet = letters.iter().flatten().fold(0, |all, set| all | set);
    let n_letters: u32 = letters.iter().flatten().map(|set| set.count_ones()).sum();
    let is_sorted_run = |name: &str| name.len() >= 4 && name.as_bytes().is_sorted();
    let shares_letters = n_letters > alphabet.count_ones();
    let runs = names.iter().zip(&letters).filter(|(name, set)| set.is_some() && name.len() > 1);
    let run = runs.map(|(name, _)| *name).find(|name| shares_letters || is_sorted_run(name))?;

    let has_single = names.iter().zip(&letters).any(|(name, set)| set.is_some() && name.len() == 1);
    let (mut n_fitting, mut n_rows) = (0, 0);
    for mut row in rows {
        let seen = row.try_fold(0, |seen, label| {
            letters[label].filter(|set| set & seen == 0).map(|set| set | seen)
        });
        n_rows += usize::from(seen != Some(0));
        n_fitting +=
            usize::from(seen.is_some_and(|seen| seen != 0 && (has_single || seen == alphabet)));
    }
    // A few faulty rows must not hide the notation.
    (10 * n_fitting >= 9 * n_rows).then_some(run)
}

fn letter_set(name: &str) -> Option<u64> {
    let is_one_case = name.bytes().all(|byte| byte.is_ascii_lowercase())
        || name.bytes().all(|byte| byte.is_ascii_uppercase());
    let set = is_one_case.then(|| name.bytes().fold(0u64, |set, byte| set | 1 << (byte - b'A')))?;
    (set.count_ones() as usize == name.len()).then_some(set)
}

/// The one-letter labels that the names suggest, as the value of `--labels`.
pub fn suggested_labels(names: &[&str]) -> String {
    let runs = names.iter().filter(|name| letter_set(name).is_some());
    let letters: std::collections::BTreeSet<char> = runs.flat_map(|name| name.chars()).collect();
    letters.iter().map(char::to_string).collect::<Vec<_>>().join(",")
}
