//! English ordinals, as surveys write ranks.

const UNITS: [&str; 19] = [
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
    "eleventh",
    "twelfth",
    "thirteenth",
    "fourteenth",
    "fifteenth",
    "sixteenth",
    "seventeenth",
    "eighteenth",
    "nineteenth",
];
const TENS: [&str; 8] = ["twent", "thirt", "fort", "fift", "sixt", "sevent", "eight", "ninet"];
/// Any other word may turn the meaning around, as in `2nd worst`.
const NOUNS: [&str; 7] = ["", "choice", "preference", "place", "pick", "rank", "priority"];

/// The rank in a cell such as `3rd choice`, `First` or `1st (most important)`.
pub fn ordinal(cell: &str) -> Option<u32> {
    let cell = cell.to_lowercase();
    let text =
        cell.split_once('(').filter(|it| it.1.ends_with(')')).map_or(&*cell, |it| it.0).trim();
    let (word, noun) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    NOUNS.contains(&noun.trim()).then_some(())?;
    let unit = |word: &str| (1..).zip(UNITS).find(|it| it.1 == word).map(|it| it.0);
    let ten = |stem: &str| (2..).zip(TENS).find(|it| it.1 == stem).map(|it| 10 * it.0);
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|suffix| word.strip_suffix(suffix));
    let written =
        digits.filter(|it| it.bytes().all(|c| c.is_ascii_digit())).and_then(|it| it.parse().ok());
    let spelled = || match word.split_once("y-") {
        Some((stem, rest)) => Some(ten(stem)? + unit(rest).filter(|&it| it < 10)?),
        None => unit(word).or_else(|| ten(word.strip_suffix("ieth")?)),
    };
    written.or_else(spelled).filter(|&rank| rank > 0)
}
