//! Migrations of a loaded vault, and the guards between versions.

use vaultwright_change::Difference;
use vaultwright_model::{Model, Target, file};
use vaultwright_plan::Plan;
use vaultwright_testbed::{engines, generated};

use crate::vault::Vault;

pub fn model(text: &str) -> Model {
    file::read(&format!("format: 1\n{text}")).unwrap()
}

/// `migrate.sql`, then `drop.sql` or nothing.
pub fn scripts(old: &Model, new: &Model, target: Target) -> (String, String) {
    let scripts = vaultwright_sql::migrate(&Difference::between(old, new), target).unwrap();
    let mut texts = scripts.into_iter().map(|script| generated(&script.text));
    (texts.next().unwrap(), texts.next().unwrap_or_default())
}

/// Migrates the vault, stages anew, and gives `drop.sql`.
#[track_caller]
pub fn migrate(vault: &mut Vault, old: &Model, new: &Model) -> String {
    let (migration, drops) = scripts(old, new, vault.database.target());
    let staged = vault.plan.stages.iter().map(|it| format!("drop table {};\n", it.full_name));
    vault.run(&(staged.collect::<String>() + &migration));
    vault.adopt(Plan::of(new));
    vault.run(vault.script("sources.sql"));
    assert_eq!(vault.faults(), [""; 0]);
    drops
}

fn people(attributes: &str) -> String {
    format!(
        "
sources: [{{name: s, tables: [{{name: t, columns: [{{name: id}}, {{name: a}}, {{name: b}}]}}]}}]
hubs: [{{name: h, key: [id], from: [{{table: s.t, key: [id]}}]}}]
satellites: [{{name: x, hub: h, from: s.t, attributes: [{attributes}]}}]"
    )
}

#[test]
fn a_script_for_another_version_stops_before_it_writes() {
    let (old, new) = (people("a"), people("b, a"));
    for target in engines() {
        let mut vault = Vault::new(target, &old);
        vault.load(&[("s.t", "('1', 'A', null)")]);
        let stops = |vault: &Vault, script: &str| {
            let before = vault.rows("select count(*) from vault.load_log");
            let error = vault.database.run(script).unwrap_err();
            assert!(error.contains("shows another"), "{error}");
            assert_eq!(vault.rows("select count(*) from vault.load_log"), before);
        };
        let names = ["create.sql", "load.sql", "undo.sql", "retry.sql", "audit.sql"];
        let later = vaultwright_sql::generate(&Plan::of(&model(&new)), target);
        later
            .iter()
            .filter(|it| names.contains(&&*it.name))
            .for_each(|it| stops(&vault, &generated(&it.text)));

        let earlier = names.map(|name| vault.script(name).to_owned());
        migrate(&mut vault, &model(&old), &model(&new));
        earlier.iter().for_each(|script| stops(&vault, script));
        stops(&vault, &scripts(&model(&old), &model(&new), target).0);
        vault.run(vault.script("create.sql"));
    }
}

#[test]
fn undo_never_crosses_a_migration() {
    for target in engines() {
        let mut vault = Vault::new(target, &people("a"));
        vault.load(&[("s.t", "('1', 'A', null)")]);
        migrate(&mut vault, &model(&people("a")), &model(&people("b, a")));
        let error = vault.database.run(vault.script("undo.sql")).unwrap_err();
        assert!(error.contains("before a migration"), "{error}");
        vault.load(&[("s.t", "('1', 'A', 'B')")]);
        vault.run(&vault.script("undo.sql").repeat(2));
        assert_eq!(vault.rows("select a, b from vault.sat_x_history"), ["A -"]);
    }
}

#[test]
fn what_is_removed_stays_until_it_is_dropped_and_is_never_taken_for_new() {
    let [both, one] = ["a, b", "a"].map(|it| model(&people(it)));
    for target in engines() {
        let mut vault = Vault::new(target, &people("a, b"));
        vault.load(&[("s.t", "('1', 'A', 'B')")]);
        let drops = migrate(&mut vault, &both, &one);
        assert_eq!(vault.rows("select b from vault.sat_x where a = 'A'"), ["B"]);
        let error = vault.database.run(&scripts(&one, &both, target).0).unwrap_err();
        assert!(error.contains("vault.sat_x.b is already there"), "{error}");
        vault.run(&drops);
        migrate(&mut vault, &one, &both);
        assert_eq!(vault.rows("select a, b from vault.sat_x_history"), ["A -"]);
    }
}

#[test]
fn a_migration_that_fails_late_leaves_the_vault_as_it_was() {
    let renamed = people("b").replace("name: x", "name: y, was: x");
    let rolls_back =
        |it: &Target| matches!(it, Target::Postgres | Target::Duckdb | Target::SqlServer);
    for target in engines().into_iter().filter(rolls_back) {
        let vault = Vault::new(target, &people("a, b"));
        vault.load(&[("s.t", "('1', 'A', 'B')")]);
        vault.run("create table vault.sat_y_current (n integer);");
        vault
            .database
            .run(&scripts(&model(&people("a, b")), &model(&renamed), target).0)
            .unwrap_err();
        vault.load(&[("s.t", "('1', 'A', 'B')")]);
        assert_eq!(vault.rows("select a, b from vault.sat_x_history"), ["A B"]);
    }
}

#[test]
fn a_migration_that_stops_midway_keeps_both_versions_out() {
    let (old, renamed) = (people("a, b"), people("b").replace("name: x", "name: y, was: x"));
    let stays =
        |it: &Target| matches!(it, Target::Snowflake | Target::BigQuery | Target::Databricks);
    for target in engines().into_iter().filter(stays) {
        let mut vault = Vault::new(target, &old);
        vault.run("create table vault.sat_y_current (n integer);");
        vault.database.run(&scripts(&model(&old), &model(&renamed), target).0).unwrap_err();
        for version in [&old, &renamed] {
            vault.adopt(Plan::of(&model(version)));
            let error = vault.database.run(vault.script("load.sql")).unwrap_err();
            assert!(error.contains("shows another"), "{error}");
        }
    }
}

#[test]
fn a_drawn_vault_is_renamed_and_then_given_its_source() {
    let drawn = "hubs: [{name: g, key: [no]}]\nsatellites: [{name: x, hub: g, attributes: [c]}]";
    let renamed = "hubs: [{name: h, was: g, key: [id]}]\nsatellites: [{name: x, hub: h, attributes: [{name: a, was: c}]}]";
    // BigQuery cannot rename a hub's key.
    for target in engines().into_iter().filter(|it| *it != Target::BigQuery) {
        let mut vault = Vault::new(target, drawn);
        vault.load(&[("stage.g", "('1', 'A'), (null, 'R')")]);
        migrate(&mut vault, &model(drawn), &model(renamed));
        vault.load(&[("stage.h", "('1', 'A'), (null, 'R')")]);
        assert_eq!(vault.rows("select a from vault.reject_stage_h"), ["R"]);
        migrate(&mut vault, &model(renamed), &model(&people("a")));
        vault.load(&[("s.t", "('1', 'A', null)")]);
        assert_eq!(
            vault.rows("select id, a from vault.sat_x_history join vault.hub_h using (hk_h)"),
            ["1 A"]
        );
    }
}

#[test]
fn look_ups_batches_payloads_and_reference_values_follow_their_names() {
    let old = "
sources:
  - name: s
    tables:
      - {name: products, batch_column: day, columns: [{name: id}, {name: sku, type: text(3)}, {name: day, type: date}, {name: label}]}
      - {name: sales, columns: [{name: no}, {name: product_id}, {name: amount, type: 'decimal(5,2)'}]}
hubs: [{name: sale, key: [no]}, {name: product, key: [sku]}]
references: [{name: label, key: [id], from: [{table: s.products, key: [id]}], attributes: [label]}]
links:
  - name: sold
    kind: transactional
    ends: [{hub: sale}, {hub: product}]
    from: [{table: s.sales, keys: {sale: [no], product: [{lookup: s.products, match: {product_id: id}, take: sku}]}}]
    attributes: [amount]";
    let new = (old.replace("s.products", "s.goods").replace("name: products", "name: goods, was: products"))
        .replace("text(3)", "text(9)")
        .replace("(5,2)", "(9,4)")
        .replace("attributes: [label]", "attributes: [{name: day_seen, column: day, in_hashdiff: false}, {name: title, column: label, was: label}]");
    for target in engines() {
        let mut vault = Vault::new(target, old);
        vault.load(&[
            ("s.products", "('7', 'P7', '2024-01-01', 'Pen')"),
            ("s.sales", "('1', '7', 1.5)"),
        ]);
        // These move a decimal to a new column to give it more places.
        let leaves_a_column = matches!(target, Target::Snowflake | Target::Databricks);
        assert_eq!(migrate(&mut vault, &model(old), &model(&new)).is_empty(), !leaves_a_column);
        vault.load(&[
            ("s.goods", "('7', 'P0', '2024-01-01', 'Old')"),
            ("s.sales", "('1', '7', 1.5), ('2', '7', 1.2345)"),
        ]);
        let sold = "select no, sku, amount from vault.link_sold join vault.hub_sale using (hk_sale) join vault.hub_product using (hk_product) where no is not null";
        assert_eq!(vault.rows(sold), ["1 P7 1.5000", "2 P7 1.2345"]);
        assert_eq!(vault.rows("select title from vault.ref_label where id = '7'"), ["Pen"]);
        assert_eq!(vault.rows("select * from vault.reject_s_sales"), [""; 0]);
    }
}

#[test]
fn a_satellite_can_start_to_record_deletes() {
    let full = people("a").replace("name: t,", "name: t, feed: full,");
    for target in engines() {
        let mut vault = Vault::new(target, &people("a"));
        vault.load(&[("s.t", "('1', 'A', null), ('2', 'B', null)")]);
        migrate(&mut vault, &model(&people("a")), &model(&full));
        vault.load(&[("s.t", "('1', 'A', null)")]);
        assert_eq!(
            vault.rows("select a, dv_is_active from vault.sat_x_history"),
            ["- false", "A true", "B true"]
        );
    }
}

#[test]
fn no_platform_s_migration_drops_a_table_or_a_column() {
    let old = model(&people("a, b"));
    let new = model(&people("a").replace("name: x", "name: y"));
    for target in Target::ALL.into_iter().filter(|it| *it != Target::Sas) {
        let (migration, drops) = scripts(&old, &new, target);
        let drops_data = |line: &&str| {
            line.contains("DROP COLUMN") || (line.contains("DROP TABLE") && line.contains("sat_x"))
        };
        assert_eq!(migration.lines().find(drops_data), None, "{target:?}");
        assert_eq!(drops.lines().filter(drops_data).count(), 2, "{target:?}");
    }
}

#[test]
fn bigquery_refuses_to_rename_the_column_that_it_clusters_by() {
    let renamed = people("a").replace("name: h,", "name: g, was: h,").replace("hub: h", "hub: g");
    let difference = Difference::between(&model(&people("a")), &model(&renamed));
    let reasons = vaultwright_sql::migrate(&difference, Target::BigQuery).unwrap_err();
    assert!(reasons[0].starts_with("BigQuery cannot rename hk_h of hub_h"), "{reasons:?}");
}

#[test]
fn a_migration_keeps_what_repeats_had_and_reads_no_batch_again() {
    let batched = |attributes: &str| {
        let satellite = format!("attributes: [{{name: m, column: id}}, {attributes}]");
        crate::batches::model("batch_column: n,", &satellite)
            .replace("{name: a}", "{name: a}, {name: b}, {name: c}")
    };
    let old = batched("b, {name: a, in_hashdiff: false}");
    let new = batched("b, {name: note, was: a, column: a, in_hashdiff: false}, c");
    for target in engines() {
        let mut vault = Vault::new(target, &old);
        let rows = "('1', 'one', 'A', 'unread', 1), ('1', 'three', 'A', 'unread', 3)";
        vault.load(&[("s.t", rows)]);
        migrate(&mut vault, &model(&old), &model(&new));
        vault.load(&[("s.t", &format!("{rows}, ('1', 'two', 'B', 'read', 2)"))]);
        assert_eq!(
            vault.rows("select note, c from vault.sat_x_history"),
            ["one -", "three -", "two read"]
        );
    }
}
