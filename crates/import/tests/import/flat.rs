//! One table that holds several things.

use vaultwright_import::{Role, suggest};

use crate::{all_tables, errors, import, model_of, notes, proposal_for, sketch, try_import};

/// Sixty lines of thirty orders. Nothing in its name ties `Segment` to the customer, or `Rush` to the order.
pub fn order_lines() -> String {
    let line = |n: usize| {
        let (order, product) = (n / 2, n % 7);
        let customer = order % 6;
        format!(
            "{order},2024-01-{:02},r{},C{customer},Firm {customer},s{},P{product},Tool {product},{product}.50,{}\n",
            order + 1,
            order % 4,
            customer % 3,
            n % 5
        )
    };
    let header = "Order No,Order Date,Rush,Customer ID,Customer Name,Segment,SKU,Product Name,Unit Price,Qty\n";
    header.to_owned() + &(0..60).map(line).collect::<String>()
}

fn vault_for(file: &str, rows: &str) -> Vec<String> {
    sketch(&proposal_for(&try_import(&[(file, rows)]).unwrap()).model)
}

#[test]
fn rows_show_what_each_column_describes() {
    assert_eq!(
        vault_for("export.csv", &order_lines()),
        [
            "hub order[order_no]: order(order_date rush)",
            "hub customer[customer_id]: customer(segment) customer_personal(customer_name)",
            "hub product[sku]: product(product_name)",
            "link order_customer<*order customer>: Effectivity",
            "link order_line<order product>: order_line(unit_price qty)",
        ]
    );
}

#[test]
fn a_name_counts_unless_the_rows_deny_it_and_chance_shows_nothing() {
    let rows = "order_id,product_id,product_name,product_colour,note\n1,P1,Saw,red,a\n2,P1,Saw,blue,a\n3,P2,Axe,red,b\n";
    assert_eq!(
        notes(&try_import(&[("orders.csv", rows)]).unwrap()),
        [
            "0: rows with the same product_id differ in product_colour, so it is not kept by that key"
        ]
    );
    assert_eq!(
        vault_for("orders.csv", rows),
        [
            "hub product[product_id]: product(product_name)",
            "hub order[order_id]: order(product_colour note)",
            "link order_product<*order product>: Effectivity",
        ]
    );
}

#[test]
fn things_may_go_by_their_names() {
    let rows = "Date,Customer,Product,Amount\n2024-01-01,Acme,Saw,3\n2024-01-02,Acme,Axe,4\n";
    assert_eq!(
        vault_for("Sales 2024.csv", rows),
        [
            "hub customer[customer]",
            "hub product[product]",
            "events sale<customer product>{date}: sale(amount)"
        ]
    );
}

#[test]
fn names_alone_split_a_definition() {
    let sql = "CREATE TABLE orders (order_no text PRIMARY KEY, supplier_no text, supplier_name text, total int)";
    assert_eq!(
        sketch(&proposal_for(&import(sql)).model),
        [
            "hub supplier[supplier_no]: supplier(supplier_name)",
            "hub order[order_no]: order(total)",
            "link order_supplier<*order supplier>: Effectivity",
        ]
    );
}

#[test]
fn each_thing_can_be_treated_otherwise() {
    let model = model_of(&try_import(&[("export.csv", &order_lines())]).unwrap());
    let mut choices = all_tables(&model);
    choices.roles.insert("files.export (customer)".into(), Role::Reference);
    let model = suggest(&model, &choices).model;
    assert_eq!(sketch(&model)[0], "hub order[order_no]: order(order_date rush customer_id)");
    assert_eq!(errors(&model), [""; 0]);
    assert_eq!(suggest(&model, &all_tables(&model)).accepted().count(), 0);
}

#[test]
fn any_sheet_gets_a_vault_with_no_error_and_no_column_lost() {
    let headers = [
        "id",
        "Row ID",
        "order_no",
        "Order Date",
        "line",
        "customer_id",
        "Customer",
        "customer_name",
        "sku",
        "product_id",
        "category_id",
        "category_name",
        "store_id",
        "updated_at",
        "email",
        "password",
        "price",
    ];
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut names: Vec<&str> = headers.into_iter().filter(|_| random.bool()).collect();
        random.shuffle(&mut names);
        let periods: Vec<usize> =
            names.iter().map(|_| [2, 4, 8, 12, 24][random.usize(..5)]).collect();
        let cell = |name: &str, n: usize| match name {
            "Order Date" => format!("2024-01-{:02}", n + 1),
            "updated_at" => format!("2024-01-01 {n:02}:00:00"),
            _ => n.to_string(),
        };
        let row = |n: usize| {
            let cells = names.iter().zip(&periods).map(|(name, period)| cell(name, n % period));
            cells.collect::<Vec<_>>().join(",") + "\n"
        };
        let rows = names.join(",") + "\n" + &(0..24).map(row).collect::<String>();
        println!("seed {seed}: {names:?} {periods:?}");
        let file = ["orders.csv", "sales.csv", "customer.csv"][random.usize(..3)];
        crate::fuzz::check_proposals(&try_import(&[(file, &rows)]).unwrap(), &mut random);
    }
}
