//! Load dates, the log, guards, and the ways of running a load.

use crate::vault::{in_each_mode, on_each_engine};

pub const TWO_SOURCES: &str = "
sources:
  - {name: crm, tables: [{name: customers, feed: full, columns: [{name: c}, {name: city}]}]}
  - {name: shop, tables: [{name: orders, columns: [{name: o}, {name: c}, {name: state}]}]}
hubs: [{name: customer, key: [c], from: [{table: crm.customers, key: [c]}]}, {name: order, key: [o]}]
links: [{name: sale, ends: [{hub: order}, {hub: customer}], from: [{table: shop.orders, keys: {order: [o], customer: [c]}}]}]
satellites:
  - {name: customer, hub: customer, from: crm.customers, attributes: [city]}
  - {name: sale, link: sale, from: shop.orders, attributes: [state]}";

pub const BATCH: [(&str, &str); 2] = [
    ("crm.customers", "('C1', 'Oslo'), (null, 'Rome')"),
    ("shop.orders", "('O1', 'C1', 'new'), ('O2', 'C2', 'new')"),
];

pub const LOG: &str = "select target, rows_added, rows_set_aside from vault.load_log where rows_added > 0 and target not like 'dv%'";
pub const LOGGED: [&str; 5] =
    ["hub_customer 2 0", "hub_order 2 0", "link_sale 2 0", "sat_customer 1 1", "sat_sale 2 0"];

#[test]
fn a_load_logs_and_prints_its_counts() {
    in_each_mode(TWO_SOURCES, |vault| {
        let printed = vault.load(&BATCH);
        assert_eq!(vault.rows(LOG), LOGGED);
        assert!(printed.contains("sat_customer"), "{printed}");
    });
}

#[test]
fn a_passed_load_date_is_utc_and_must_be_later_than_the_last() {
    on_each_engine(TWO_SOURCES, |vault| {
        vault.load_at("2130-01-02 03:00:00+02:00", &BATCH);
        for date in ["2130-01-02 01:00:00", "2130-01-01"] {
            let error = vault
                .database
                .run(&(vault.passing("load_date", date) + vault.script("load.sql")))
                .unwrap_err();
            assert!(error.contains("must be later"), "{error}");
        }
        vault.run(&(vault.passing("load_id", "nightly") + vault.script("load.sql")));
        assert_eq!(
            vault.rows("select distinct load_no, load_dts, load_id from vault.load_log"),
            ["1 2130-01-02 01:00:00 1", "2 2130-01-02 01:00:00.000001 nightly"]
        );
        vault.run(vault.script("undo.sql"));
        vault.load_at("2130-01-02 01:00:00", &BATCH);
        assert_eq!(vault.rows("select city from vault.sat_customer_current"), ["Oslo"]);
    });
}

#[test]
fn undo_backs_out_one_load_once() {
    in_each_mode(TWO_SOURCES, |vault| {
        vault.run(vault.script("undo.sql"));
        vault.load(&BATCH);
        let before = vault.sizes();
        vault.load(&[
            ("crm.customers", "('C2', 'Lund'), (null, 'Graz')"),
            ("shop.orders", "('O3', 'C3', 'new')"),
        ]);
        vault.run(
            &[vault.script("load.sql"), vault.script("undo.sql"), vault.script("undo.sql")]
                .concat(),
        );
        assert_eq!(vault.sizes(), before);
    });
}

#[test]
fn a_full_feed_that_is_cut_short_needs_permission() {
    for batches in ["", "batch_column: day,"] {
        let model = format!(
            "
sources: [{{name: s, tables: [{{name: t, feed: full, {batches} columns: [{{name: id}}, {{name: day, type: integer}}]}}]}}]
hubs: [{{name: h, key: [id], from: [{{table: s.t, key: [id]}}]}}]
satellites: [{{name: x, hub: h, from: s.t, kind: status}}]"
        );
        let keys = |count: usize, day: u8| {
            (0..count).map(|id| format!("('{id}', {day})")).collect::<Vec<_>>().join(", ")
        };
        on_each_engine(&model, |vault| {
            let active = || vault.rows("select count(*) from vault.sat_x_current");
            vault.load(&[("s.t", &keys(200, 1))]);
            vault.load(&[("s.t", &keys(100, 2))]);
            assert!(vault.load_fails(&[("s.t", &keys(49, 3))]).contains("cut short"));
            vault.run(&(vault.passing("allow_mass_delete", "yes") + vault.script("load.sql")));
            assert_eq!(active(), ["49"]);
            vault.load(&[("s.t", &keys(1, 4))]);
            assert_eq!(active(), ["1"]);
        });
    }
}

#[test]
fn a_load_can_fail_past_a_share_of_rejects() {
    on_each_engine(&format!("settings: {{max_reject_percent: 50}}{TWO_SOURCES}"), |vault| {
        vault.load(&BATCH);
        let error = vault
            .load_fails(&[("crm.customers", "('C1', 'Oslo'), (null, 'Rome'), (null, 'Rome')")]);
        assert!(error.contains("More than 50% of the rows of crm.customers"), "{error}");
    });
}

#[test]
fn each_source_loads_alone() {
    in_each_mode(TWO_SOURCES, |vault| {
        vault.run(&(vault.staging(&BATCH) + vault.script("by_source/load_shop.sql")));
        assert_eq!(
            vault.rows("select distinct record_source from vault.hub_customer"),
            ["SYSTEM", "shop.orders"]
        );
        assert_eq!(vault.rows("select city from vault.sat_customer_current"), [""; 0]);
        vault.run(vault.script("by_source/load_crm.sql"));
        assert_eq!(vault.faults(), [""; 0]);
        assert_eq!(vault.rows(LOG), LOGGED);
    });
}

#[test]
fn steps_run_in_any_order_that_meets_their_needs() {
    in_each_mode(TWO_SOURCES, |vault| {
        if !vault.has_script("steps/steps.json") {
            return;
        }
        let list: serde_json::Value =
            serde_json::from_str(vault.script("steps/steps.json")).unwrap();
        let mut waiting = list["steps"].as_array().unwrap().clone();
        vault.run(&vault.staging(&BATCH));
        let mut done = Vec::new();
        // The last step that is ready: the order furthest from the script's own.
        while let Some(ready) = waiting
            .iter()
            .rposition(|step| step["needs"].as_array().unwrap().iter().all(|it| done.contains(it)))
        {
            let step = waiting.remove(ready);
            vault.run(vault.script(&format!("steps/{}", step["file"].as_str().unwrap())));
            done.push(step["name"].clone());
        }
        assert_eq!(done.last().unwrap(), "finish");
        assert_eq!(vault.faults(), [""; 0]);
        assert_eq!(vault.rows(LOG), LOGGED);
        assert_eq!(
            vault.rows(
                "select table_name from information_schema.tables where table_name like 'dv_stage%'"
            ),
            [""; 0]
        );
    });
}
