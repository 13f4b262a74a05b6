//! A page that is a conclusion and some charts.

use askama::Template;

#[derive(Template)]
#[template(path = "sections.html")]
pub struct Page<'a> {
    pub title: &'a str,
    pub description: &'a str,
    pub command: Option<&'a str>,
    pub note: String,
    /// Each one's heading and chart.
    pub sections: Vec<(&'a str, String)>,
    /// The case and the label of each planned cell.
    pub cells: Vec<[String; 2]>,
}
