mod client;

use std::fs;

use futures::FutureExt;
use vaultwright_model::{Target, file};
use vaultwright_rehearsal::{
    Delivery, Fault, Outcome, Rehearsal, csv, made_up, plan_for, scripts_for,
};
use vaultwright_rows::{Options, Spelling, write};
use vaultwright_testbed::Database;

use client::Client;

const SHOP: &str = include_str!("../../../../examples/shop/shop.vault.yaml");

/// The client answers at once.
fn done<T>(work: impl Future<Output = Result<T, Fault>>) -> T {
    work.now_or_never().unwrap().unwrap()
}

/// Three loads of the example's rows, or of made-up ones.
fn rehearsed(model: &str, is_made_up: bool) -> Result<Rehearsal<Client>, Fault> {
    let (model, plan) = plan_for(file::read(model).unwrap());
    let scripts = scripts_for(&model, &plan)?;
    let mut rehearsal = Rehearsal::new(Client::start(), &model, plan.clone(), scripts);
    done(rehearsal.create());
    let options =
        Options { spelling: Spelling { utc: true, ..Spelling::default() }, ..Options::default() };
    for day in 1..=3 {
        let delivery = |stage: usize| {
            let path =
                format!("../../examples/shop/day-{day}/{}.csv", plan.stages[stage].full_name);
            let text = match is_made_up {
                true => csv(&made_up(&plan, stage)[day - 1], write::cell),
                false => fs::read_to_string(path).unwrap(),
            };
            Delivery::read(&plan, stage, text.as_bytes(), &options).unwrap()
        };
        let deliveries: Vec<_> = (0..plan.stages.len()).map(delivery).collect();
        rehearsal.load(&deliveries).now_or_never().unwrap()?;
    }
    Ok(rehearsal)
}

fn gains(rehearsal: &Rehearsal<Client>, step: usize) -> String {
    let gains =
        rehearsal.steps[step].gains.iter().filter(|it| it.added + it.removed + it.set_aside > 0);
    let shown =
        gains.map(|it| format!("{} +{} -{} !{}", it.table, it.added, it.removed, it.set_aside));
    shown.collect::<Vec<_>>().join(", ")
}

fn fate(
    rehearsal: &Rehearsal<Client>,
    step: usize,
    row: (&str, usize),
    table: &str,
) -> (Outcome, String) {
    let fates = done(rehearsal.fates(step, row.0, row.1));
    fates.into_iter().find(|it| it.table == table).map(|it| (it.outcome, it.why)).unwrap()
}

/// Each lane's versions, with a star on what changed.
fn story(rehearsal: &Rehearsal<Client>, step: usize, hub: &str, key: &str) -> Vec<String> {
    let lanes = done(rehearsal.timeline(step, hub, key)).lanes.into_iter().map(|lane| {
        let spans = lane.spans.iter().map(|span| {
            let changed = span.values.iter().filter(|it| it.2).filter_map(|it| it.1.as_deref());
            format!(
                "{}{}",
                if span.is_active { "on" } else { "off" },
                changed.map(|it| format!("*{it}")).collect::<String>()
            )
        });
        format!("{} [{}] {}", lane.name, lane.detail, spans.collect::<Vec<_>>().join(" "))
    });
    lanes.collect()
}

#[test]
fn the_example_tells_its_story_with_either_kind_of_key() {
    for settings in ["", "settings: {keys: sequence, history: end_dated, empty_rows: true}\n"] {
        let shop = rehearsed(&format!("{SHOP}\n{settings}"), false).unwrap();
        assert_eq!(shop.steps[0].load_date.as_deref(), Some("2025-03-04 00:00:00"));
        assert!(gains(&shop, 2).contains("sat_order_details +2 -0 !2"), "{}", gains(&shop, 2));
        assert_eq!(
            story(&shop, 2, "customer", "c-100")[0],
            "customer_profile [] on on*gold on*silver"
        );
        assert_eq!(story(&shop, 1, "order", "1001")[0], "order_details [] on on*shipped");
        assert_eq!(story(&shop, 2, "order", "1001")[0], "order_details [] on on*packed on*shipped");
        assert_eq!(
            story(&shop, 2, "order", "1002")[1..3],
            ["purchase_period [1002 · C-200] on off", "purchase_period [1002 · C-300] on"]
        );
        assert_eq!(story(&shop, 2, "product", "MUG")[0], "product_details [] on off");

        for (step, row, table, outcome, words) in [
            (0, ("crm.customers", 0), "hub_customer", Outcome::Added, "new"),
            (1, ("crm.customers", 0), "hub_customer", Outcome::Unchanged, "already"),
            (1, ("crm.customers", 0), "sat_customer_profile", Outcome::Added, "differs"),
            (1, ("crm.customers", 1), "sat_customer_profile", Outcome::Unchanged, "held already"),
            (1, ("shop.orders", 1), "sat_purchase_period", Outcome::Added, "starts"),
            (2, ("shop.orders", 0), "sat_order_details", Outcome::Added, "late"),
            (2, ("shop.orders", 1), "sat_order_details", Outcome::Added, "delete"),
            (2, ("shop.orders", 3), "sat_order_details", Outcome::SetAside, "conflicts"),
        ] {
            let found = fate(&shop, step, row, table);
            assert!(found.0 == outcome && found.1.contains(words), "{row:?} in {table}: {found:?}");
        }
        for gain in &shop.steps[1].gains {
            let rows = done(shop.rows(1, gain.entity, 100));
            assert!(rows.total > gain.rows && rows.new == gain.added, "{}", gain.table);
        }
    }
}

#[test]
fn runs_again_backs_out_and_replays_in_the_client() {
    let mut shop = rehearsed(SHOP, false).unwrap();
    done(shop.again());
    assert_eq!(gains(&shop, 3), "");
    assert_eq!(fate(&shop, 3, ("shop.orders", 3), "sat_order_details").0, Outcome::SetAside);
    done(shop.back_out());
    let totals = |step: usize| shop.steps[step].gains.iter().map(|it| it.rows).collect::<Vec<_>>();
    assert_eq!(totals(4), totals(1));
    assert_eq!(done(shop.checks(4, 10)).map(|grid| grid.total), [0, 0]);
    assert_eq!(done(shop.checks(2, 10)).map(|grid| grid.total), [0, 1]);

    let refused = shop.query(4, "DROP TABLE vault.hub_order", 10).now_or_never().unwrap();
    assert!(refused.is_err());
    let query = "SELECT * FROM vault.sat_order_details ORDER BY ALL";
    let (folder, database) = (tempfile::tempdir().unwrap(), Database::new(Target::Duckdb));
    fs::create_dir(folder.path().join("rows")).unwrap();
    for file in shop.folder() {
        fs::write(folder.path().join(file.name), file.text).unwrap();
    }
    let replayed =
        database.client().current_dir(&folder).args(["-f", "replay.sql"]).output().unwrap();
    assert!(replayed.status.success(), "{replayed:?}");
    assert_eq!(database.query(query), done(shop.query(4, query, 100)).cells.rows);
    assert_eq!(done(shop.query(4, query, 2)).total, 6);
}

#[test]
fn made_up_rows_hold_a_change_a_delete_and_a_late_row() {
    let every_type = [
        "text(2)",
        "integer",
        "decimal(3,3)",
        "float",
        "boolean",
        "date",
        "time",
        "timestamptz",
        "uuid",
        "binary",
        "json",
    ];
    let columns: String = every_type
        .iter()
        .enumerate()
        .map(|(at, of)| format!("\n          - {{name: c{at}, type: \"{of}\"}}"))
        .collect();
    let model =
        SHOP.replace("{name: op, type: text}", &format!("{{name: op, type: text}}{columns}"));
    let shop = rehearsed(&model, true).unwrap();
    assert!(shop.steps.iter().flat_map(|step| &step.gains).all(|gain| gain.set_aside == 0));
    assert!(fate(&shop, 1, ("crm.customers", 0), "sat_customer_profile").1.contains("differs"));
    assert!(fate(&shop, 2, ("shop.orders", 0), "sat_order_details").1.contains("late"));
    assert_eq!(story(&shop, 2, "order", "4")[0], "order_details [] on off");
    assert_eq!(story(&shop, 2, "customer", "4")[0], "customer_profile [] on off");
    assert_eq!(done(shop.checks(2, 10))[0].total, 0);
}

#[test]
fn a_failed_load_names_its_statement_and_entity() {
    let fault =
        rehearsed(&format!("{SHOP}\nsettings: {{max_reject_percent: 10}}"), false).err().unwrap();
    assert_eq!(fault.place, "Load 3, load.sql, Load sat_order_details");
    assert_eq!(fault.entity.unwrap().1, "order_details");
    assert!(fault.message.contains("More than 10%") && fault.statement.contains("error("));
}

#[test]
fn every_view_works_for_every_pattern() {
    let model = include_str!("patterns.vault.yaml");
    let (vault, (_, plan)) =
        (rehearsed(model, true).unwrap(), plan_for(file::read(model).unwrap()));
    for gain in &vault.steps[0].gains {
        assert!(gain.added > 0 && gain.set_aside == 0, "{gain:?}");
        assert_eq!(done(vault.rows(0, gain.entity, 100)).new, gain.added);
    }
    for stage in &plan.stages {
        let first = done(vault.fates(0, &stage.full_name, 0));
        assert!(first.iter().all(|fate| fate.outcome == Outcome::Added), "{first:?}");
        let repeated = done(vault.fates(1, &stage.full_name, 1));
        let mut added = repeated.iter().filter(|fate| fate.outcome != Outcome::Unchanged);
        assert!(added.all(|fate| fate.table.ends_with("_seen")), "{repeated:?}");
    }
    assert_eq!(story(&vault, 2, "country", "1"), ["country [] on on*title 8 on*title 1"]);
    let lanes = story(&vault, 2, "person", "1");
    for lane in ["phones [1] on on*number 8 on*number 1", "presence [] on", "call [1 · 1] on"] {
        assert!(lanes.iter().any(|it| it == lane), "{lane} in {lanes:?}");
    }
}

#[test]
fn marts_are_loaded_and_shown() {
    let shop = rehearsed(
        &format!("{SHOP}{}", include_str!("../../../../examples/shop/marts.yaml")),
        false,
    )
    .unwrap();
    assert!(gains(&shop, 1).contains("dim_customer +"), "{}", gains(&shop, 1));
    for gain in shop.steps[2].gains.iter().rev().take(6) {
        assert!(
            gain.rows > 0 && done(shop.rows(2, gain.entity, 1000)).total >= gain.rows,
            "{}",
            gain.table
        );
    }
    let tiers =
        "select tier from vault.dim_customer where company = 'Harbour Cafe' order by dv_valid_from";
    let tiers = done(shop.query(2, tiers, 9)).cells.rows.into_iter().flatten().flatten();
    assert_eq!(tiers.collect::<Vec<_>>(), ["silver", "gold", "silver"]);
}

#[test]
fn tables_of_one_name_in_two_databases_keep_their_own_rows() {
    let source = |name: &str| {
        format!(
            "{{name: {name}, database: {name}, schema: dbo, tables: [{{name: t, columns: [{{name: k}}]}}]}}"
        )
    };
    let feeds = "[{table: eu.t, key: [k]}, {table: us.t, key: [k]}]";
    let model = format!(
        "format: 1\nsources: [{}, {}]\nhubs: [{{name: h, key: [k], from: {feeds}}}]",
        source("eu"),
        source("us")
    );
    let rehearsal = rehearsed(&model, true).unwrap();
    assert_eq!(["eu.t", "us.t"].map(|table| done(rehearsal.staged(0, table, 10)).total), [4, 4]);
}

#[test]
fn loads_are_dated_after_the_facts_that_they_bring() {
    let unordered: String =
        SHOP.lines().filter(|it| !it.contains("ordered_by:")).flat_map(|it| [it, "\n"]).collect();
    let fact = "
satellites:
  - {name: when, link: purchase, from: shop.orders, attributes: [changed_at]}";
    let model = unordered.replace("\nsatellites:", fact)
        + "facts: [{name: sale, link: purchase, satellites: [when], at: changed_at}]";
    let shop = rehearsed(&model, false).unwrap();
    assert_eq!(shop.steps[0].load_date.as_deref(), Some("2025-03-04 00:00:00"));
}

#[test]
fn a_wide_decimal_is_shown_without_its_last_zeros() {
    let query = "SELECT 10::decimal(38,9), 6.05::decimal(38,12), 0::decimal(38,9), 6.5::decimal(9,2), '1.00'";
    let rows = done(rehearsed(SHOP, false).unwrap().query(0, query, 9)).cells.rows;
    assert_eq!(rows, [["10", "6.05", "0", "6.50", "1.00"].map(|it| Some(it.to_owned()))]);
}
