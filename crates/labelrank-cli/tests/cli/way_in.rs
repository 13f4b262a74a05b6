//! What a newcomer meets first: the help, the examples, a proposed command and a short answer.

use crate::support::{Desk, says};

#[test]
fn every_short_help_starts_with_an_example_and_fits_in_40_lines() {
    let desk = Desk::new();
    let listed = desk.ok("-h").stdout;
    let lines =
        listed.lines().skip_while(|it| *it != "Commands:").skip(1).take_while(|it| !it.is_empty());
    let names = Vec::from_iter(
        lines.filter_map(|it| it.split_whitespace().next()).filter(|&it| it != "help"),
    );
    assert_eq!(names.len(), 11);
    for name in names {
        let help = desk.ok(&format!("{name} -h")).stdout;
        assert!(
            help.lines().count() <= 40 && help.lines().nth(2).unwrap().starts_with("Example"),
            "{help}"
        );
    }
    says(&desk.ok("fit --help").stdout, &["File format:", "--encoding"]);
    assert!(
        !desk.ok("consensus --help").stdout.contains("--costs")
            && !desk.ok("plan --help").stdout.contains("--ranking")
    );
}

#[test]
fn examples_replace_no_file_of_the_user() {
    let desk = Desk::new();
    desk.ok("examples");
    desk.ok("examples");
    let kept = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples")).unwrap();
    for path in kept
        .map(|it| it.unwrap().path())
        .filter(|it| it.is_file() && it.extension().unwrap() != "py")
    {
        let written = desk.path("examples").join(path.file_name().unwrap());
        assert!(std::fs::read(written).unwrap() == std::fs::read(&path).unwrap(), "{path:?}");
    }
    desk.write("examples/music.csv", "mine");
    desk.fails("examples", 1, &["music.csv", "would be lost"]);
    assert_eq!(desk.read("examples/music.csv"), "mine");
}

#[test]
fn inspect_proposes_the_command_for_a_bare_table() {
    let desk = Desk::new();
    desk.ok("examples .");
    let rows = |row: fn(usize) -> String| String::from_iter((0..30).map(row));
    desk.write(
        "forms.csv",
        "age,drinks\n".to_owned()
            + &rows(|at| format!("{},{}\n", at % 7, ["Tea;Milk;", "Milk;Tea;"][at % 2])),
    );
    desk.write(
        "plain.csv",
        "x,tea,milk,soda\n".to_owned()
            + &rows(|at| format!("{}.5,{}\n", 9 + at % 7, ["1,2,3", "3,1,2"][at % 2])),
    );
    let table = |name: &str, header: &str, cells: [&str; 3]| {
        let lines = (0..30).map(|at| format!("{},{}\n", 20 + at % 7, cells[at % 3]));
        desk.write(name, format!("{header}\n{}", String::from_iter(lines)));
    };
    table("skips.csv", "age,rank_a,rank_b,rank_c", ["1,2.5,2.5", ",,", "2,2,1"]);
    table("places.csv", "age,First choice,Second choice", ["tea,milk", "milk,tea", "tea,milk"]);
    table(
        "yields.csv",
        "n,yield_a,yield_b,mol_mass,mol_logp",
        ["5,70,9.5,2", "60,8,7.5,3", "9,30,8.5,4"],
    );
    table("times.csv", "n,dfs_wallTime,bfs_wallTime", ["5.5,70", "60,8", "9,30"]);
    table("two.csv", "Q1,Q2_1,Q2_2\nAge?,Tea,Milk", ["1,2", "2,1", "1,2"]);
    table(
        "none.csv",
        "n,sepal_a,sepal_b,petal_a,petal_b",
        ["5,70,9.5,2", "60,8,7.5,3", "9,30,8.5,4"],
    );
    for (file, flags) in [
        ("skips.csv", "--ranks 'rank_*'"),
        ("places.csv", "--order 'First choice,Second choice'"),
        ("yields.csv", "--scores 'yield_*'"),
        ("times.csv", "--scores '*_wallTime' --lower-is-better"),
        ("two.csv", "--ranks 'Q2_*' --header-rows 2"),
        ("music.csv", "--id person"),
        ("starwars.csv", "--ranks 'rank_*'"),
        ("breadwheat.csv", "--options 'variety_*' --best overall_best --worst overall_worst"),
        (
            "deoxyf_raw.csv",
            "--scores yield --id substrate_name --label-column base_name,fluoride_name",
        ),
        (
            "qp_runs.csv",
            "--scores runtime --lower-is-better --status found --id problem --label-column solver",
        ),
        (
            "modecanada.csv",
            "--choice choice --id case --label-column alt --varying cost,ivt,ovt,freq",
        ),
        ("cars_us.csv.gz", "--choice choice --id obsnum --group id --weight-column weights"),
        ("nicabean_traits.csv.gz", "--ranks rank --id id,trait --label-column item"),
        ("routing_prompts.jsonl.gz", "--scores 'q_*' --text prompt"),
        (
            "routing_log.jsonl.gz",
            "--scores quality --propensity propensity --id request --label-column model --text prompt",
        ),
        ("forms.csv", "--ranking drinks --separator ';'"),
        ("plain.csv", "--ranks tea,milk,soda"),
    ] {
        assert_eq!(
            desk.json(&format!("inspect {file} --json"))["command"],
            format!("labelrank fit {file} {flags} -o model.lrk")
        );
    }
    desk.fails("inspect none.csv", 1, &["name the target"]);
    says(&desk.ok("inspect yields.csv").stdout, &["is a guess", "add --lower-is-better"]);
    says(&desk.ok("inspect qp_runs.csv --scores runtime").stdout, &["--label-column solver"]);
    says(&desk.ok("inspect modecanada.csv --choice choice").stdout, &["a long table", "--id case"]);
}

#[test]
fn evaluate_leads_with_its_conclusion_and_the_main_measures() {
    let (desk, line) = (Desk::new(), "evaluate music.csv --id person --method linear --folds 3");
    let short = desk.ok(line).stdout;
    assert!(
        short.starts_with("The features help")
            && short.contains("kendall_tau")
            && !short.contains("footrule"),
        "{short}"
    );
    says(&desk.ok(&format!("{line} --all-measures")).stdout, &["footrule", "ndcg"]);
}

#[test]
fn a_model_remembers_a_header_of_two_rows_and_rows_without_an_id() {
    let desk = Desk::new();
    let rows = "a,x,1,2\nb,y,2,1\nc,x,1,2\nd,y,2,1\n,y,2,1\n";
    desk.write("export.csv", format!("who,town,Rank,\nResponse,Response,Tea,Milk\n{rows}"));
    desk.write("plain.csv", "who,town\ne,x\nf,y\n");
    desk.ok("fit export.csv --header-rows 2 --ranks Rank --id who --skip-missing-id --method vote --neighbors 1 -o m.lrk");
    assert_eq!(
        desk.ok("predict m.lrk export.csv --top 1").stdout,
        "who,ranking\na,Tea\nb,Milk\nc,Tea\nd,Milk\n"
    );
    assert_eq!(desk.ok("predict m.lrk plain.csv --top 1").stdout, "who,ranking\ne,Tea\nf,Milk\n");
}

#[test]
fn a_ticked_checkbox_is_not_taken_for_the_second_row_of_a_header() {
    let desk = Desk::new();
    desk.write("export.csv", "Age,Town,Car?,Rank,\n,,Yes,Tea,Milk\n20,x,Yes,1,2\n60,y,No,2,1\n25,x,Yes,1,2\n65,y,No,2,1\n");
    desk.ok("fit export.csv --header-rows 2 --ranks Rank --method vote --neighbors 1 -o m.lrk");
    desk.write("plain.csv", "Age,Town,Car?\n20,x,Yes\n60,y,No\n");
    desk.fails("predict m.lrk plain.csv", 1, &["no column \"Yes\""]);
}
