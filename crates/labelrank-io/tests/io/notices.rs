//! That notices and advice name the right place and remedy, in the reader's own terms.

use labelrank::internal::{Flags, Terms, Wording};
use serde_json::json;

use crate::support::*;

struct Keywords;

impl Terms for Keywords {
    fn option(&self, name: &str) -> String {
        format!("`{name}`")
    }

    fn option_set_to(&self, name: &str, value: &str) -> String {
        format!("{name}={value}")
    }
}

#[test]
fn options_are_worded_by_the_interface_and_the_user_s_text_is_not() {
    let loaded = load("--na,ranking\n,a>b\n,b>c\n", json!({}));
    let worded = |terms: &dyn Terms| -> Vec<String> {
        loaded.notices.iter().map(|notice| notice.words(terms)).collect()
    };
    assert_eq!(worded(&Flags), sentences(&loaded.notices));
    says(&worded(&Keywords).concat(), &["column \"--na\"", "use unranked=last"]);

    for (json, words) in [
        (
            json!({"scores": ["a", "b"]}),
            "\"--id\" is not a number; if it marks a run that failed, name it in `failed`",
        ),
        (json!({"scores": ["a", "b"], "weight_column": "w"}), "for `weight_column`"),
        (json!({}), "with `ranking`, `ranks`, `scores`, `order`, `choice` or `options`"),
    ] {
        says(&try_load("a,b\n1,--id\n", json).unwrap_err().words(&Keywords), &[words]);
    }
}

#[test]
fn each_column_that_varies_within_an_id_has_its_first_such_cell_named() {
    let table = "id,item,y,time,region\np,a,1,3,North\np,b,2,4,North\nq,a,1,5,North\n\
                 q,b,2,6,North.\nq,c,2,6,N\n";
    let loaded = load(table, json!({"id": "id", "label_column": "item", "scores": ["y"]}));
    notes(
        &loaded,
        &["\"4\" on line 3, column \"time\"", "\"North.\" on line 5, column \"region\""],
    );
}

#[test]
fn numbered_labels_are_no_slips() {
    let rows = (100..=300).map(|rare| format!("L10>L{}>L{rare}\n", rare % 9 + 11));
    let (table, last) =
        (rows.fold("ranking\n".to_owned(), |table, row| table + &row), json!({"unranked": "last"}));
    assert_eq!(load(&table, last.clone()).notices, []);
    notes(&load(table + "L10x>L11\n", last), &["\"L10x\"", "resembles \"L10\""]);
}

#[test]
fn unranked_last_is_advised_exactly_where_it_helps() {
    for cells in [["", ""], ["a", "a"], ["a=b", "b=a"], ["a", "b"], ["a=b", "a"]] {
        let table = format!("x,ranking\n1,{}\n2,{}\n", cells[0], cells[1]);
        let message = try_load(&table, json!({})).unwrap_err().to_string();
        let helps = try_load(&table, json!({"unranked": "last"})).is_ok();
        assert_eq!(message.contains("--unranked last"), helps, "{message}");
    }
}

#[test]
fn an_ambiguous_date_can_be_ignored() {
    let table = "Timestamp,ranking\n1/2/2024 10:00:00,a>b\n";
    refused(table, json!({}), &["ambiguous", "\"Timestamp\"", "--ignore"]);
    assert_eq!(rankings(&load(table, json!({"ignore": ["Timestamp"]})).dataset), ["a>b"]);
}
