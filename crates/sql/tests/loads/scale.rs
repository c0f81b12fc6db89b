//! A vault of many entities, on PostgreSQL.

use vaultwright_model::Target;

use crate::vault::Vault;

/// For each table a hub, a link and two satellites.
fn model(tables: usize) -> String {
    let each = |line: &str| -> String {
        let line = |n: usize| {
            line.replace('#', &n.to_string()).replace('+', &((n + 1) % tables).to_string())
        };
        (0..tables).map(line).collect::<Vec<_>>().join(", ")
    };
    format!(
        "\nsources: [{{name: s, tables: [{}]}}]\nhubs: [{}]\nlinks: [{}]\nsatellites: [{}]",
        each("{name: t#, columns: [{name: id}, {name: o}, {name: a}]}"),
        each("{name: h#, key: [id], from: [{table: s.t#, key: [id]}]}"),
        each(
            "{name: l#, ends: [{hub: h#}, {hub: h+}], from: [{table: s.t#, keys: {h#: [id], h+: [o]}}]}"
        ),
        each(
            "{name: a#, hub: h#, from: s.t#, attributes: [a]}, {name: o#, hub: h#, from: s.t#, attributes: [o]}"
        ),
    )
}

#[test]
fn a_load_knows_its_locks_and_fails_at_once_if_they_cannot_fit() {
    let vault = Vault::new(Target::Postgres, &model(50));
    let script = vault.script("load.sql");
    let (_, rest) = script.split_once("needs some ").unwrap();
    let stated: usize = rest.split(' ').next().unwrap().parse().unwrap();
    let count = "select 'locks', count(distinct (relation, objid)), 'held' from pg_locks where pid = pg_backend_pid(); ROLLBACK AND CHAIN;";
    let printed = vault.run(&script.replace("COMMIT AND CHAIN;", count));
    let (_, rest) = printed.split_once("locks").unwrap();
    let held: usize = rest
        .split(|it: char| !it.is_ascii_digit())
        .find(|it| !it.is_empty())
        .unwrap()
        .parse()
        .unwrap();
    assert!(held <= 6 * 200 && held.abs_diff(stated) <= held / 20, "{held} held, {stated} stated");

    let promising = |locks: usize| {
        let one_session = script.replace("current_setting('max_connections')", "'1'");
        one_session.replace("current_setting('max_locks_per_transaction')", &format!("'{locks}'"))
    };
    let error = vault.database.run(&promising(stated / 3)).unwrap_err();
    assert!(error.contains("Raise max_locks_per_transaction"), "{error}");
    // This server has more room than that. The second load shows that the first left no work table.
    vault.run(&promising(stated - 1).repeat(2));

    vault.load(&[("s.t7", "('k', 'other', 'A'), ('K', 'other', 'B')")]);
    assert_eq!(
        vault.rows(vault.script("exceptions.sql")),
        [
            "named only by a link hub_h8 other 1",
            "set aside reject_s_t7 conflict for sat_a7 2",
            "spelled in two ways hub_h7 s: K and k 2"
        ]
    );
}
