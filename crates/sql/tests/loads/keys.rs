//! Hubs and links.

use crate::vault::{in_each_mode, on_each_engine};

#[test]
fn a_hub_keeps_the_first_spelling_and_the_best_feed() {
    let model = "
sources:
  - {name: crm, tables: [{name: people, columns: [{name: code}]}]}
  - {name: erp, tables: [{name: debtors, columns: [{name: code}, {name: number, type: integer}]}]}
hubs:
  - name: customer
    key: [code]
    from: [{table: crm.people, key: [code]}, {table: erp.debtors, key: [code]}, {table: erp.debtors, key: [number]}]";
    in_each_mode(model, |vault| {
        vault.load(&[
            ("crm.people", "(' ab '), ('aB'), ('7'), ('  '), (null)"),
            ("erp.debtors", "('Ab', 7), ('é', 8)"),
        ]);
        vault.load(&[("crm.people", "('AB'), ('É')")]);
        assert_eq!(
            vault.rows("select code, record_source from vault.hub_customer"),
            [
                "- SYSTEM",
                "7 crm.people",
                "8 erp.debtors",
                "Ab crm.people",
                "É crm.people",
                "é erp.debtors"
            ]
        );
    });
}

#[test]
fn keys_are_joined_pivoted_and_kept_apart_by_tenant() {
    let model = "
sources:
  - {name: north, tenant: N, tables: [{name: t, columns: &columns [{name: a}, {name: b}]}]}
  - {name: south, tenant: S, tables: [{name: t, columns: *columns}]}
hubs:
  - {name: joined, key: [id], from: [{table: north.t, key: [{concat: [a, b]}]}]}
  - {name: either, key: [id], from: [{table: north.t, key: [{pivot: [a, b]}]}]}
  - {name: own, key: [id], tenant: true, from: [{table: north.t, key: [a]}, {table: south.t, key: [a]}]}";
    in_each_mode(model, |vault| {
        vault.load(&[
            ("north.t", "('1', ' 23'), ('12', '3'), (null, '3'), (null, ' ')"),
            ("south.t", "('1', null)"),
        ]);
        let keys = |columns, hub| {
            vault.rows(&format!(
                "select {columns} from vault.hub_{hub} where record_source <> 'SYSTEM'"
            ))
        };
        assert_eq!(keys("id", "joined"), ["-3", "1-23", "12-3"]);
        assert_eq!(keys("id", "either"), ["1", "12", "23", "3"]);
        assert_eq!(keys("tenant_id, id", "own"), ["N 1", "N 12", "S 1"]);
    });
}

#[test]
fn a_link_to_a_link_feeds_all_below_it() {
    let model = "
sources:
  - {name: shop, tables: [{name: lines, columns: [{name: o}, {name: c}, {name: p}, {name: line, type: integer}]}]}
hubs: [{name: order, key: [o]}, {name: customer, key: [land, c]}, {name: product, key: [p]}]
links:
  - name: line
    ends: [{link: sale}, {hub: product}]
    child_key: [{name: line, type: integer}]
    from: [{table: shop.lines, keys: {sale: [o, {value: NO}, c], product: [p]}}]
  - {name: sale, ends: [{hub: order}, {hub: customer}]}";
    in_each_mode(model, |vault| {
        vault.load(&[("shop.lines", "('O1', 'C1', 'P1', 1), ('O1', 'C1', 'P1', 2), ('O2', null, null, 1), (null, null, null, null)")]);
        assert_eq!(
            vault.rows(
                "select o, land, c, p, line from vault.link_line join vault.link_sale using (hk_sale)
                 join vault.hub_order using (hk_order) join vault.hub_customer using (hk_customer)
                 join vault.hub_product using (hk_product)"
            ),
            ["- - - - -", "O1 NO C1 P1 1", "O1 NO C1 P1 2", "O2 - - - 1"]
        );
    });
}

#[test]
fn a_transaction_never_changes() {
    let model = "
sources:
  - {name: bank, tables: [{name: moves, columns: [{name: account}, {name: move_no}, {name: amount, type: 'decimal(9,2)'}]}]}
hubs: [{name: account, key: [account]}]
links:
  - name: move
    kind: transactional
    ends: [{hub: account}]
    child_key: [move_no]
    from: [{table: bank.moves, keys: {account: [account]}}]
    attributes: [amount]";
    in_each_mode(model, |vault| {
        vault.load(&[(
            "bank.moves",
            "('A', '1', 5), ('A', '1', 5), ('A', '2', 6), ('A', '2', 7), (null, null, 8)",
        )]);
        vault.load(&[("bank.moves", "('A', '1', 9), ('A', '2', 6)")]);
        vault.load(&[("bank.moves", "('A', '1', 5)")]);
        assert_eq!(
            vault.rows("select move_no, amount from vault.link_move"),
            ["- -", "1 5.00", "2 6.00"]
        );
        assert_eq!(
            vault.rows("select amount, dv_reason from vault.reject_bank_moves"),
            ["6.00 conflict", "7.00 conflict", "8.00 missing_key", "9.00 conflict"]
        );
    });
}

pub const LOOKUP: &str = "
sources:
  - name: erp
    tables:
      - {name: products, columns: [{name: id, type: integer}, {name: sku}]}
      - {name: lines, columns: [{name: o}, {name: product_id}, {name: quantity, type: integer}]}
hubs: [{name: order, key: [o]}, {name: product, key: [sku]}]
links:
  - name: line
    ends: [{hub: order}, {hub: product}]
    from: [{table: erp.lines, keys: {order: [o], product: [{lookup: erp.products, match: {product_id: id}, take: sku}]}}]
satellites: [{name: line, link: line, from: erp.lines, attributes: [quantity]}]";

pub const LINES: &str =
    "select o, sku, quantity from vault.sat_line_current join vault.link_line using (hk_line)
    join vault.hub_order using (hk_order) join vault.hub_product using (hk_product)";

#[test]
fn a_look_up_finds_the_one_value_last_delivered() {
    in_each_mode(LOOKUP, |vault| {
        vault.load(&[("erp.products", "(1, 'OLD'), (2, 'TWO'), (2, 'DEUX'), (3, 'KEPT')")]);
        vault.load(&[
            ("erp.products", "(1, 'NEW')"),
            (
                "erp.lines",
                "('A', '1', 1), ('B', '2', 2), ('C', '3', 3), ('D', null, 4), ('E', '9', 5)",
            ),
        ]);
        assert_eq!(vault.rows(LINES), ["A NEW 1", "C KEPT 3", "D - 4"]);
        assert_eq!(
            vault.rows(
                "select o, dv_reason from vault.reject_erp_lines where dv_target = 'sat_line'"
            ),
            ["B unresolved_key", "E unresolved_key"]
        );
    });
}

#[test]
fn the_exception_report_names_early_keys_spellings_and_rejects() {
    let model = "
sources:
  - {name: crm, tables: [{name: customers, columns: [{name: c}, {name: city}]}]}
  - {name: shop, tables: [{name: orders, columns: [{name: o}, {name: c}]}]}
hubs: [{name: customer, key: [c], from: [{table: crm.customers, key: [c]}]}, {name: order, key: [o]}]
links: [{name: sale, ends: [{hub: order}, {hub: customer}], from: [{table: shop.orders, keys: {order: [o], customer: [c]}}]}]
satellites: [{name: customer, hub: customer, from: crm.customers, attributes: [city]}]";
    in_each_mode(model, |vault| {
        vault.load(&[
            ("crm.customers", "('ab', 'Oslo'), (null, 'Rome')"),
            ("shop.orders", "('1', 'AB'), ('2', 'late'), ('3', 'never')"),
        ]);
        vault.load(&[(
            "crm.customers",
            "('late', 'Graz'), ('cd', 'Lund'), ('Cd', 'Lund'), ('aB', 'Oslo')",
        )]);
        assert_eq!(
            vault.rows(vault.script("exceptions.sql")),
            [
                "named only by a link hub_customer never 1",
                "set aside reject_crm_customers missing_key for sat_customer 1",
                "spelled in two ways hub_customer crm: AB and aB 2",
                "spelled in two ways hub_customer crm: Cd and cd 2",
            ]
        );
    });
}

#[test]
fn what_is_only_drawn_loads_from_implied_tables() {
    let model = "
hubs: [{name: shop, key: [code]}]
links: [{name: chain, kind: hierarchical, ends: [{hub: shop, role: child}, {hub: shop, role: parent}]}]
satellites: [{name: chain, link: chain, attributes: [{name: since, type: date}]}]";
    on_each_engine(model, |vault| {
        vault.run("insert into stage.chain (child_code, parent_code, since) values ('A', 'B', '2020-02-29');");
        vault.run(vault.script("load.sql"));
        assert_eq!(
            vault.rows("select code, record_source from vault.hub_shop"),
            ["- SYSTEM", "A stage.chain", "B stage.chain"]
        );
        assert_eq!(vault.rows("select since from vault.sat_chain_current"), ["2020-02-29"]);
    });
}

#[test]
fn a_snapshot_with_an_id_that_lost_its_key_ends_nothing() {
    for batches in ["", "batch_column: day,"] {
        let model = format!(
            "
sources:
  - name: s
    tables:
      - {{name: codes, columns: [{{name: id}}, {{name: sku}}]}}
      - {{name: stock, feed: full, {batches} columns: [{{name: id}}, {{name: day, type: integer}}]}}
hubs: [{{name: h, key: [sku], from: [{{table: s.stock, key: [{{lookup: s.codes, match: {{id: id}}, take: sku}}]}}]}}]
satellites: [{{name: x, hub: h, from: s.stock, kind: status}}]"
        );
        on_each_engine(&model, |vault| {
            let present =
                || vault.rows("select sku from vault.sat_x_current join vault.hub_h using (hk_h)");
            vault.load(&[
                ("s.codes", "('1', 'A'), ('2', 'B'), ('3', 'C')"),
                ("s.stock", "('1', 1), ('2', 1), ('3', 1)"),
            ]);
            vault.load(&[
                ("s.codes", "('2', 'B'), ('2', 'other')"),
                ("s.stock", "('1', 2), ('2', 2)"),
            ]);
            assert_eq!(present(), ["A", "B", "C"]);
            vault.load(&[
                ("s.codes", "('2', 'B')"),
                ("s.stock", "('1', 3), ('2', 3), ('never known', 3)"),
            ]);
            assert_eq!(present(), ["A", "B"]);
        });
    }
}

#[test]
fn a_child_key_is_part_of_the_driving_key_but_drives_nothing_alone() {
    let model = "
sources: [{name: s, tables: [{name: t, columns: [{name: o}, {name: line}, {name: p}]}]}]
hubs: [{name: o, key: [o]}, {name: p, key: [p]}]
links: [{name: l, ends: [{hub: o, driving: true}, {hub: p}], child_key: [line], from: [{table: s.t, keys: {o: [o], p: [p]}}]}]
satellites: [{name: l, link: l, from: s.t, kind: effectivity}]";
    on_each_engine(model, |vault| {
        vault.load(&[("s.t", "('O', '1', 'A'), ('O', '2', 'B'), (null, '1', 'C')")]);
        vault.load(&[("s.t", "('O', '2', 'D')")]);
        let active = "select line, p from vault.sat_l_current join vault.link_l using (hk_l) join vault.hub_p using (hk_p)";
        assert_eq!(vault.rows(active), ["1 A", "2 D"]);
        assert_eq!(vault.rows("select p, dv_reason from vault.reject_s_t"), ["C missing_key"]);
    });
}

#[test]
fn a_query_reads_staged_numbers_and_delivers_a_key_that_a_link_has_just_named() {
    let model = "
sources:
  - name: s
    tables:
      - {name: t, columns: [{name: o}, {name: p}, {name: n, type: integer}]}
      - {name: most, query: 'select o, max(n) as n from s.t group by o', columns: [{name: o}, {name: n, type: integer}]}
hubs: [{name: o, key: [o], from: [{table: s.most, key: [o]}]}, {name: p, key: [p]}]
links: [{name: l, ends: [{hub: o}, {hub: p}], from: [{table: s.t, keys: {o: [o], p: [p]}}]}]
satellites: [{name: x, hub: o, from: s.most, attributes: [n]}]";
    on_each_engine(model, |vault| {
        vault.load(&[("s.t", "('A', '1', 9), ('A', '2', 10)")]);
        assert_eq!(vault.rows("select n from vault.sat_x_current"), ["10"]);
        assert_eq!(vault.rows(vault.script("exceptions.sql")), [""; 0]);
    });
}
