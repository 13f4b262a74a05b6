//! `labelrank evaluate --campaign`.

use std::ffi::OsString;

use anyhow::Result;
use clap::Args;
use labelrank::evaluation::{Campaign, Replay};
use labelrank::{Aim, Planner, Runtime};
use labelrank_io::Screen;

use super::Evaluate;
use crate::args::choice;
use crate::commands::{plan, report};
use crate::terminal::{self, Page, Table, amount, counted, percent, with_progress};

#[derive(Args)]
pub struct CampaignArgs {
    /// Replay what plan would measure, from nothing, in batches of N, beside random cells
    #[arg(long, value_name = "N", help_heading = "Campaigns")]
    pub campaign: Option<usize>,
    #[arg(long, value_parser = choice(Aim::ALL), help = plan::GOAL, requires = "campaign", help_heading = "Campaigns")]
    goal: Option<Aim>,
    /// The batches of a campaign [default: 12]
    #[arg(long, value_name = "N", requires = "campaign", help_heading = "Campaigns")]
    batches: Option<usize>,
}

impl Evaluate {
    pub(super) fn replay(&self, batch: usize, runtime: &Runtime, words: &[OsString]) -> Result<()> {
        self.table.refuse_others(
            "--campaign",
            "data campaign goal batches repeats seed report json threads",
        )?;
        let mut campaign =
            Campaign::new(Planner::new(batch).seed(self.settings.options(self.method[0])?.seed));
        campaign.planner.goal = self.campaign.goal;
        campaign.batches = self.campaign.batches.unwrap_or(campaign.batches);
        campaign.repeats = self.repeats.unwrap_or(campaign.repeats);
        let screen = Screen::read(&self.data, &self.table.options()?)?;
        terminal::notices(&screen.loaded.notices);
        let replay =
            with_progress(runtime, |runtime| campaign.replay(&screen.loaded.dataset, runtime))?;
        let reported = self.report.iter().try_for_each(|path| {
            report::write(
                path,
                &self.data,
                words,
                |title, command| labelrank_report::replay_html(&replay, title, command),
                |title| labelrank_report::replay_svg(&replay, title),
            )
        });
        reported.and(if self.json { terminal::print_json(&replay) } else { page(&replay).print() })
    }
}

fn page(replay: &Replay) -> Page {
    let mut table = Table::new([
        "experiments",
        "planned",
        "random",
        "95% interval of the difference",
        "top three",
        "at random",
    ])
    .numbers(0..);
    for stage in &replay.stages {
        let interval =
            stage.difference.interval.map(|it| it.map(amount).join(" to ")).unwrap_or_default();
        let losses = [
            stage.n_measured.to_string(),
            amount(stage.planned.mean),
            amount(stage.random.mean),
            interval,
        ];
        table.row(losses.into_iter().chain(stage.top_three.map(percent)));
    }
    let mut page = Page::default();
    page.text([&replay.conclusion]);
    let title = format!(
        "The loss of the label that then seems best (--goal {}), in {} on {}",
        replay.goal,
        counted(replay.repeats, "campaign"),
        counted(replay.n_cells, "cell")
    );
    page.titled(&title, table);
    page
}
