//! The views that rebuild source rows, and the reconciliation.

use crate::vault::in_each_mode;

const SHOP: &str = "
sources:
  - name: s
    tables:
      - {name: customers, feed: full, columns: [{name: c}, {name: city}, {name: phone}, {name: kind}]}
      - name: lines
        ordered_by: seq
        deleted_when: {column: op, equals: D}
        columns: [{name: o}, {name: line, type: integer}, {name: p}, {name: c}, {name: qty, type: integer}, {name: seq, type: integer}, {name: op}]
hubs:
  - {name: customer, key: [c], from: [{table: s.customers, key: [c]}]}
  - {name: order, key: [o]}
  - {name: product, key: [p]}
links:
  - {name: buyer, ends: [{hub: order, driving: true}, {hub: customer}], from: [{table: s.lines, keys: {order: [o], customer: [c]}}]}
  - {name: line, ends: [{hub: order}, {hub: product}], child_key: [{name: line, type: integer}], from: [{table: s.lines, keys: {order: [o], product: [p]}}]}
satellites:
  - {name: customer, hub: customer, from: s.customers, attributes: [city]}
  - {name: phones, hub: customer, from: s.customers, child_key: [phone], attributes: [kind]}
  - {name: buyer, link: buyer, from: s.lines, kind: effectivity}
  - {name: line, link: line, from: s.lines, attributes: [qty]}";

const CUSTOMERS: (&str, &str) = (
    "s.customers",
    "('C1', 'Oslo', '1', 'home'), ('C1', 'Oslo', '2', 'work'), ('C2', null, '3', 'home')",
);

#[test]
fn the_views_give_the_source_s_present_rows() {
    in_each_mode(SHOP, |vault| {
        vault.run(&vault.script("audit.sql").repeat(2));
        vault.load(&[
            ("s.customers", "('C1', 'Lund', '1', 'home'), ('C9', 'Rome', '9', 'home')"),
            ("s.lines", "('O1', 1, 'P1', 'C1', 5, 1, null), ('O1', 2, 'P2', 'C1', 1, 1, null), ('O2', 1, 'P1', 'C1', 7, 1, null)"),
        ]);
        vault.load(&[CUSTOMERS, ("s.lines", "('O1', 1, 'P1', 'C5', 6, 2, null), ('O2', 1, 'P1', 'C1', 7, 2, 'D'), ('O3', 1, 'P1', null, 1, 2, null)")]);
        assert_eq!(
            vault.rows("select * from vault.dv_rows_s_customers"),
            vault.rows("select * from s.customers")
        );
        assert_eq!(
            vault.rows("select * from vault.dv_rows_s_lines"),
            ["O1 1 P1 C5 6", "O1 2 P2 C5 1", "O3 1 P1 - 1"]
        );
        assert_eq!(vault.rows(vault.script("reconcile.sql")), [""; 0]);
    });
}

#[test]
fn the_reconciliation_names_what_the_vault_lacks_and_why() {
    in_each_mode(SHOP, |vault| {
        vault.load(&[CUSTOMERS, ("s.lines", "('O1', 1, 'P1', 'C1', 5, 1, null), ('O1', 1, 'P1', 'C1', 6, 1, null), ('O2', 1, 'P1', 'C1', 1, 1, null)")]);
        vault.run(
            "update s.customers set city = '' where c = 'C2';
             insert into s.lines values ('O2', 1, 'P1', 'C1', 1, 2, 'D'), ('O2', 2, 'P1', 'C1', 1, 1, null);",
        );
        assert_eq!(
            vault.rows(vault.script("reconcile.sql")),
            [
                "s.customers sat_customer C2 not loaded 1",
                "s.lines link_line O2, P1, 2 not loaded 1",
                "s.lines sat_line O1, P1, 1 set aside: conflict 2",
                "s.lines sat_line O2, P1, 1 delete not loaded 1",
                "s.lines sat_line O2, P1, 2 not loaded 1",
            ]
        );
    });
}
