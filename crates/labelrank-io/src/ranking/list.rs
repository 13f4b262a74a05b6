//! Rankings as lists, best first: with a separator, or in JSON.

use serde_json::Value;

use super::grammar::{Link, first_name};
use crate::cell::text;
use crate::error::{Result, refuse};
use crate::wording::quoted;

/// Calls `take` with each name. Empty ones, as after a final separator, are passed over.
pub fn each_listed(
    cell: &str,
    separator: &str,
    mut take: impl FnMut(&str) -> Result<()>,
) -> Result<()> {
    let mut take = |name: &str| if name.is_empty() { Ok(()) } else { take(name) };
    let &[mark] = separator.as_bytes() else {
        return cell.split(separator).try_for_each(|name| take(text::trim(name)));
    };
    let mut rest = cell;
    while !rest.is_empty() {
        let (name, tail) = first_name(rest, |byte| byte == mark)?;
        take(&name)?;
        rest = tail.get(1..).unwrap_or_default();
    }
    Ok(())
}

/// The items of a JSON list, or of one that Python printed, with its single quotes.
pub fn json_items(cell: &str) -> Option<Vec<Value>> {
    (cell.starts_with('[') && cell.ends_with(']')).then_some(())?;
    let printed =
        || serde_json::from_str(&cell.replace('\'', "\"")).ok().filter(|_| !cell.contains('"'));
    serde_json::from_str(cell).ok().or_else(printed)
}

/// Calls `take` with each name. An inner list holds labels that tie.
pub fn each_item(items: &[Value], mut take: impl FnMut(Link, &str) -> Result<()>) -> Result<()> {
    for item in items {
        let class = item.as_array().map_or(std::slice::from_ref(item), Vec::as_slice);
        for (at, name) in class.iter().enumerate() {
            let link = if at == 0 { Link::Below } else { Link::Level };
            match name {
                Value::String(name) if !text::trim(name).is_empty() => {
                    take(link, text::trim(name))?
                }
                Value::Number(number) => take(link, &number.to_string())?,
                _ => refuse!("the list holds {}, which is no label", quoted(&name.to_string())),
            }
        }
    }
    Ok(())
}
