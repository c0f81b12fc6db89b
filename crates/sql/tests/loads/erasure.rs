//! Erasing a key's personal attributes, for good.

use vaultwright_model::{Target, file};
use vaultwright_plan::{ColumnType, Plan, Role};

use crate::vault::{Vault, in_each_mode, on_each_engine};

fn people(feed: &str) -> String {
    format!(
        "
sources:
  - name: s
    tables:
      - name: t
        {feed}
        columns: [{{name: id}}, {{name: order_no}}, {{name: seq, type: integer}}, {{name: op}}, {{name: raw}}, {{name: phone}}, {{name: tier}}]
        computed: [{{name: name, as: trim(raw)}}]
hubs: [{{name: person, key: [id], from: [{{table: s.t, key: [id]}}]}}, {{name: order, key: [order_no]}}]
references: [{{name: alias, key: [order_no], from: [{{table: s.t, key: [order_no]}}], attributes: [tier]}}]
links:
  - {{name: sale, ends: [{{hub: order}}, {{hub: person}}], from: &feed [{{table: s.t, keys: {{order: [order_no], person: [id]}}}}]}}
  - {{name: paid, kind: transactional, ends: [{{hub: order}}, {{hub: person}}], from: *feed, attributes: [&name {{name: name, personal: true}}]}}
satellites:
  - {{name: plain, hub: person, from: s.t, attributes: [*name, tier]}}
  - {{name: compared, hub: person, from: s.t, attributes: [*name], hashdiff: false}}
  - {{name: frozen, link: sale, from: s.t, kind: non_historised, attributes: [*name]}}
  - {{name: sets, hub: person, from: s.t, child_key: [&phone {{name: phone, personal: true}}], delivers: sets, attributes: [tier]}}
  - {{name: members, hub: person, from: s.t, child_key: [*phone], delivers: members, attributes: [tier]}}
  - {{name: tiers, hub: person, from: s.t, child_key: [tier], delivers: sets, attributes: [*name]}}"
    )
}

const FEEDS: [&str; 2] = ["ordered_by: seq\n        deleted_when: {column: op, equals: D}", ""];

/// Three deliveries, in which `secret` stands for all that is personal about P1.
fn deliveries(secret: &str) -> [String; 3] {
    let other = "('P2', 'O9', 1, null, 'Bo', '555', 'gold')";
    let row = |order: u8, seq: u8, name: u8, phone: u8| {
        format!("('P1', 'O{order}', {seq}, null, '{secret} {name}', '{secret} {phone}', 'gold')")
    };
    [
        [row(1, 1, 1, 1), row(1, 1, 1, 2), other.into()].join(", "),
        [row(2, 2, 2, 1), row(2, 2, 3, 1)].join(", "),
        [row(3, 3, 4, 3), row(3, 3, 4, 4)].join(", "),
    ]
}

fn erase(vault: &Vault, key: &str) -> String {
    let printed = vault.run(&format!(
        "insert into vault.dv_erased_hub_person (id) values ('{key}');{}",
        vault.script("erase.sql")
    ));
    assert_eq!(vault.faults(), [""; 0]);
    printed
}

/// Every text and digest in the vault's loaded tables.
fn contents(vault: &Vault) -> Vec<String> {
    let selects = vault.plan.loaded_tables().map(|(_, table)| {
        let shown = table.columns.iter().filter(|it| match it.column_type {
            ColumnType::Data(data_type) => data_type.is_text() || matches!(it.role, Role::Key),
            ColumnType::Digest => true,
        });
        let cells: String =
            shown.map(|it| format!(", cast(\"{}\" as varchar) collate \"C\"", it.name)).collect();
        format!("select concat_ws(' ', '{0}'{cells}) from vault.{0}", table.object.name)
    });
    vault.rows(&selects.collect::<Vec<_>>().join(" union all "))
}

#[test]
fn nothing_is_left_that_depends_on_the_erased_values() {
    for feed in FEEDS {
        in_each_mode(&people(feed), |vault| {
            let start = format!("settings: {}\n", serde_json::json!(vault.plan.settings));
            let twin = Vault::new(vault.database.target(), &(start + &people(feed)));
            for (vault, secret) in [(vault, "Ada"), (&twin, "Eve")] {
                let loads = deliveries(secret)
                    .map(|rows| vault.staging(&[("s.t", &rows)]) + vault.script("load.sql"));
                vault.run(&loads.concat());
                erase(vault, " p1 ");
            }
            let left = contents(vault);
            assert_eq!(left, contents(&twin));
            assert!(left.iter().any(|row| row.starts_with("reject_s_t P1")), "{left:#?}");
            assert_eq!(
                vault.rows("select name, tier from vault.sat_plain_current"),
                ["- gold", "Bo gold"]
            );

            let sizes = vault.sizes();
            vault.load(&[("s.t", &deliveries("Ada")[2])]);
            assert_eq!(vault.sizes(), sizes, "the same rows are no change");
            vault.load(&[("s.t", "('P1', 'O4', 4, null, 'Ada', 'Ada', 'iron'), ('P1', 'O5', null, null, 'Ada', 'Ada', 'iron')")]);
            assert_eq!(contents(vault).iter().find(|row| row.contains("Ada")), None);
            assert_eq!(
                vault.rows("select name, tier from vault.sat_plain_current"),
                ["- iron", "Bo gold"]
            );
        });
    }
}

#[test]
fn undo_never_crosses_an_erasure_and_a_blank_key_is_refused() {
    on_each_engine(&people(""), |vault| {
        vault.load(&[("s.t", &deliveries("Ada")[0])]);
        assert!(erase(vault, "P7").contains("hub_person"));
        let error = vault.database.run(vault.script("undo.sql")).unwrap_err();
        assert!(error.contains("or an erasure"), "{error}");
        vault.load(&[("s.t", "('P7', 'O7', 1, null, 'Cy', '1', 'gold')")]);
        assert_eq!(vault.rows("select name from vault.sat_plain_current"), ["-", "Ada 1", "Bo"]);
        vault.run(&[vault.script("erase.sql"), vault.script("undo.sql")].concat());
        assert_eq!(vault.rows("select name from vault.sat_plain_current"), ["Ada 1", "Bo"]);

        vault.run("insert into vault.dv_erased_hub_person (id) values (' ');");
        assert!(
            vault.database.run(vault.script("erase.sql")).unwrap_err().contains("names no key")
        );
    });
}

#[test]
fn a_reference_table_s_values_are_erased_too() {
    let model = "
sources: [{name: s, tables: [{name: t, columns: [{name: id}, {name: name}]}]}]
references: [{name: clerk, key: [id], from: [{table: s.t, key: [id]}], attributes: [{name: name, personal: true}]}]";
    on_each_engine(model, |vault| {
        vault.load(&[("s.t", "('1', 'Ada'), ('2', 'Bo')")]);
        vault.run(
            &("insert into vault.dv_erased_ref_clerk (id) values ('1');".to_owned()
                + vault.script("erase.sql")),
        );
        vault.run(vault.script("load.sql"));
        assert_eq!(contents(vault).iter().find(|row| row.contains("Ada")), None);
        assert_eq!(vault.rows("select name from vault.ref_clerk where id = '2'"), ["Bo"]);
    });
}

#[test]
fn a_model_with_no_personal_attribute_pays_nothing() {
    let text = format!("format: 1{}", people("").replace(", personal: true", ""));
    let scripts =
        vaultwright_sql::generate(&Plan::of(&file::read(&text).unwrap()), Target::Postgres);
    assert!(scripts.iter().all(|it| it.name != "erase.sql" && !it.text.contains("dv_erased")));
}

#[test]
fn what_a_repeat_had_outside_the_hashdiff_is_erased_too() {
    let satellite =
        "attributes: [{name: a, in_hashdiff: false, personal: true}, {name: m, column: id}]";
    on_each_engine(&crate::batches::model("ordered_by: n,", satellite), |vault| {
        vault.load(&[(
            "s.t",
            "('1', 'first', 1), ('1', 'erased', 2), ('2', 'first', 1), ('2', 'kept', 2)",
        )]);
        vault.run(&format!(
            "insert into vault.dv_erased_hub_h (id) values ('1');\n{}",
            vault.script("erase.sql")
        ));
        assert_eq!(vault.rows("select a from vault.dv_repeats_sat_x"), ["-", "kept"]);
    });
}
