//! What random histories seldom reach: corrections, zones, erasures, and names that change hands.

use vaultwright_testbed::engines;

use crate::migration::{migrate, model};
use crate::vault::{Vault, on_each_engine};

const SOURCES: &str = "
sources:
  - name: s
    time_zone: Europe/Oslo
    tables:
      - {name: t, ordered_by: day, deleted_when: {column: op, equals: D}, columns: [{name: id}, {name: city}, {name: day, type: date}, {name: op}]}
      - {name: u, columns: [{name: id}, {name: town}, {name: name}]}
      - name: sales
        ordered_by: day
        deleted_when: {column: op, equals: D}
        columns: [{name: sale}, {name: id}, {name: day, type: date}, {name: sold, type: timestamp}, {name: op}]
      - {name: notes, columns: [{name: sale}, {name: id}, {name: note}]}
hubs:
  - {name: c, key: [id], from: [{table: s.t, key: [id]}, {table: s.u, key: [id]}]}
  - {name: o, key: [sale]}
links:
  - name: l
    ends: [{hub: o, driving: true}, {hub: c}]
    from: [{table: s.sales, keys: {o: [sale], c: [id]}}, {table: s.notes, keys: {o: [sale], c: [id]}}]
";

fn with(satellites: &str, marts: &str) -> String {
    format!("{SOURCES}satellites: [{satellites}]\n{marts}")
}

const CITY: &str = "{name: a, hub: c, from: s.t, attributes: [city]}";
const HELD: &str = "{name: held, link: l, from: s.sales, kind: effectivity}";
const SOLD: &str = "{name: sold, link: l, from: s.sales, attributes: [sold]}";
const DIMENSION: &str = "dimensions: [{name: c, hub: c, satellites: [a], materialized: table}]";

#[test]
fn a_first_version_is_the_first_that_stands_and_a_date_is_its_own_day() {
    let pit = "\npits: [{name: c, hub: c, satellites: [a], keep: {days: 2, weeks: 0, months: 0, years: 0}}]";
    on_each_engine(&with(CITY, &format!("{DIMENSION}{pit}")), |vault| {
        vault.load_at("2024-01-02 00:00:00", &[("s.t", "('1', 'Oslo', '2024-01-01', 'U')")]);
        let key = vault.rows("select dk_c from vault.dim_c where id = '1'");
        let rows = "('1', null, '2024-01-01', 'D'), ('1', 'Rome', '2024-03-01', 'U'), ('1', null, '2024-04-01', 'D')";
        vault.load_at("2024-04-01 12:00:00", &[("s.t", rows)]);
        assert_eq!(
            vault.rows("select dv_valid_to, city, a_is_active, dv_is_current from vault.dim_c where id = '1'"),
            ["- - false true", "2024-04-01 00:00:00 Rome true false"]
        );
        assert_eq!(vault.rows("select dk_c from vault.dim_c where city = 'Rome'"), key);
        let pointed = "select snapshot_date, a_day from vault.pit_c p join vault.hub_c h on h.hk_c = p.hk_c where id = '1'";
        assert_eq!(vault.rows(pointed), ["2024-03-31 2024-03-01", "2024-04-01 2024-04-01"]);
    });
}

#[test]
fn a_fact_s_time_is_in_utc_and_ignores_what_was_corrected() {
    let facts = "facts: [{name: f, link: l, materialized: table}, {name: g, link: l, satellites: [sold], at: sold, dimensions: {c: c}}]";
    on_each_engine(
        &with(&format!("{CITY}, {HELD}, {SOLD}"), &format!("{DIMENSION}\n{facts}")),
        |vault| {
            vault.load(&[("s.sales", "('1', '2', '2024-01-01', null, 'U')")]);
            vault.load(&[("s.sales", "('1', '3', '2024-01-01', null, 'U'), ('1', '2', '2024-05-01', '2024-05-01 12:00', 'U')")]);
            assert_eq!(
                vault.rows("select id, dv_time from vault.fact_f"),
                ["2 2024-05-01 00:00:00"]
            );
            assert_eq!(vault.rows("select dv_time from vault.fact_g"), ["2024-05-01 10:00:00"]);
            if vaultwright_testbed::EMULATED.is_none() {
                vault.load(&[("s.sales", "('9', '2', '2024-06-01', '0001-01-01', 'U')")]);
                assert_eq!(vault.rows("select count(dk_c) as n from vault.fact_g"), ["2"]);
            }
        },
    );
}

#[test]
fn a_deleted_link_row_leaves_facts_and_bridges() {
    let satellites = format!("{SOLD}, {{name: note, link: l, from: s.notes, attributes: [note]}}");
    let by_measure = with(
        &satellites,
        "facts: [{name: f, link: l, satellites: [sold, note]}]\nsettings: {empty_rows: true}",
    );
    let by_status = with(
        "{name: there, link: l, from: s.sales, kind: status}",
        "bridges: [{name: b, hub: o, path: [l]}]",
    );
    let present = [
        "select count(*) as n from vault.fact_f",
        "select count(*) as n from vault.bridge_b where dv_valid_to is null",
    ];
    for (model, present) in [by_measure, by_status].iter().zip(present) {
        on_each_engine(model, |vault| {
            vault.load(&[
                ("s.sales", "('1', '2', '2024-01-01', null, 'U')"),
                ("s.notes", "('1', '2', 'x')"),
            ]);
            assert_eq!(vault.rows(present), ["1"]);
            vault.load(&[("s.sales", "('1', '2', '2024-01-02', null, 'D')")]);
            assert_eq!(vault.rows(present), ["0"]);
        });
    }
}

#[test]
fn an_erasure_leaves_no_version_in_which_nothing_changed() {
    let satellite =
        "{name: a, hub: c, from: s.u, attributes: [town, {name: name, personal: true}]}";
    on_each_engine(&with(satellite, DIMENSION), |vault| {
        ["Ann", "Anne"]
            .iter()
            .for_each(|name| drop(vault.load(&[("s.u", &format!("('1', 'Oslo', '{name}')"))])));
        let versions = || vault.rows("select name, town from vault.dim_c where id = '1'");
        assert_eq!(versions(), ["Ann Oslo", "Anne Oslo"]);
        vault.run("insert into vault.dv_erased_hub_c (id) values ('1');");
        vault.run(vault.script("erase.sql"));
        assert_eq!(versions(), ["- Oslo"]);
    });
}

#[test]
fn a_mart_is_built_anew_when_a_name_that_it_reads_passes_to_something_else() {
    let dimension = DIMENSION.replace("[a]", "[{name: a, attributes: [town]}]");
    let old = with("{name: a, hub: c, from: s.u, attributes: [town]}", &dimension);
    let replacements = [
        "{name: a, hub: c, from: s.u, attributes: [{name: street, column: town, was: town}, {name: town, column: name}]}",
        "{name: b, was: a, hub: c, from: s.u, attributes: [town]}, {name: a, hub: c, from: s.u, attributes: [{name: town, column: name}]}",
    ];
    for (target, new) in engines().into_iter().flat_map(|it| replacements.map(|new| (it, new))) {
        let mut vault = Vault::new(target, &old);
        vault.load(&[("s.u", "('1', 'Oslo', 'Ann')")]);
        migrate(&mut vault, &model(&old), &model(&with(new, &dimension)));
        assert_eq!(vault.rows("select town from vault.dim_c where id = '1'"), ["-"]);
    }
}

#[test]
fn a_level_can_be_left_out_and_come_back() {
    let [with_years, without] = [1, 0].map(|years| {
        with(
            CITY,
            &format!("pits: [{{name: c, hub: c, satellites: [a], keep: {{years: {years}}}}}]"),
        )
    });
    for target in engines() {
        let mut vault = Vault::new(target, &with_years);
        vault.load_at("2024-01-02 00:00:00", &[]);
        migrate(&mut vault, &model(&with_years), &model(&without));
        migrate(&mut vault, &model(&without), &model(&with_years));
        assert_eq!(vault.rows("select snapshot_date from vault.pit_c_yearly"), ["2023-12-31"]);
    }
}
