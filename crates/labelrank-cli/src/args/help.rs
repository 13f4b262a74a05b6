//! What each subcommand's help lists: a few flags under `-h`, and all that it uses under `--help`.

use clap::{Arg, Command, CommandFactory};

use super::Cli;

const TEMPLATE: &str = "{about}\n\n{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}";

/// The flags that most uses of a subcommand get by with.
fn common(subcommand: &str) -> &'static str {
    match subcommand {
        "fit" => {
            "output ranking ranks scores lower_is_better choice id label_column varying ignore method confidence"
        }
        "predict" => "output format json top only observed budget portfolio schedule",
        "evaluate" => {
            "ranking ranks scores lower_is_better choice id label_column group method test all_measures report json"
        }
        "plan" => "batch goal output report scores lower_is_better id label_column costs_file",
        "simulate" => "change elasticity report json like",
        "inspect" => "price json ranking ranks scores lower_is_better choice id label_column",
        "score" => "predicted top json ranking ranks scores lower_is_better id label_column",
        "consensus" => "reference by report json ranking ranks options best worst id label_column",
        _ => "row show observed json",
    }
}

/// The flags of a table that mean nothing to a subcommand. It takes them, so that one list of flags serves all.
fn idle(subcommand: &str) -> &'static str {
    match subcommand {
        "fit" => "fold_column",
        "plan" => {
            "ranking separator ranks order repeated options best worst answers skip_contradictions choice unlabeled choice_codes unranked propensity feature_seconds feature_steps fold_column"
        }
        "simulate" => "costs_file costs_column",
        "score" => "costs costs_file costs_column feature_steps fold_column",
        "consensus" => {
            "costs costs_file costs_column propensity feature_seconds feature_steps label_features fold_column categorical numeric text smiles"
        }
        _ => "",
    }
}

fn is_in(list: &str, flag: &Arg) -> bool {
    list.split(' ').any(|id| flag.get_id() == id)
}

/// The command line's parser, with the short help or the long.
pub fn command(is_short: bool) -> Command {
    let arrange = |command: Command| {
        let name = command.get_name().to_owned();
        let command = command
            .help_template(TEMPLATE)
            .mut_args(|flag| if is_in(idle(&name), &flag) { flag.hide(true) } else { flag });
        if !is_short {
            return command;
        }
        command
            .mut_args(|flag| shortened(flag, common(&name)))
            .after_help(format!("All flags, by topic: labelrank {name} --help"))
    };
    let command = Cli::command().mut_subcommands(arrange).help_template(TEMPLATE);
    command.mut_arg("threads", |flag| flag.hide(is_short))
}

fn shortened(flag: Arg, common: &str) -> Arg {
    let help = flag.get_help().map(ToString::to_string).unwrap_or_default();
    let gist = [";", ". ", " [default"]
        .into_iter()
        .fold(help.as_str(), |text, end| text.split(end).next().unwrap_or(text));
    let is_hidden = !(flag.is_positional() || is_in(common, &flag));
    let has_value = flag.get_action().takes_values();
    flag.help(gist.to_owned()).hide(is_hidden).help_heading(None).hide_possible_values(has_value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lists_name_flags_that_exist() {
        command(true).debug_assert();
        for subcommand in
            command(false).get_subcommands().filter(|it| it.get_arguments().count() > 1)
        {
            let name = subcommand.get_name();
            for id in common(name).split_whitespace().chain(idle(name).split_whitespace()) {
                assert!(subcommand.get_arguments().any(|flag| flag.get_id() == id), "{name} {id}");
            }
        }
    }
}
