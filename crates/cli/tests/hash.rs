use std::fs;
use std::process::{Command, Output};

use vaultwright_hash::digest;
use vaultwright_model::Algorithm;

const MODEL: &str = "format: 1
sources:
  - name: shop
    tables:
      - name: orders
        columns: [{name: order_no}, {name: buyer}, {name: product_id}, {name: day, type: date}]
      - {name: products, columns: [{name: id}, {name: sku}]}
hubs: [{name: order, key: [order_no]}, {name: customer, key: [name]}, {name: product, key: [sku]}]
links:
  - name: sale
    ends: [{hub: order}, {hub: customer, role: buyer}, {hub: product}]
    from:
      - table: shop.orders
        keys:
          order: [order_no]
          buyer: [buyer]
          product: [{lookup: shop.products, match: {product_id: id}, take: sku}]
satellites: [{name: dates, hub: order, from: shop.orders, attributes: [day]}]
";

fn hash(rows: &str, options: &[&str]) -> (Option<i32>, String, String) {
    let folder = tempfile::TempDir::new().unwrap();
    fs::write(folder.path().join("m.vault.yaml"), MODEL).unwrap();
    fs::write(folder.path().join("r.csv"), format!("order_no,buyer,product_id,day\n{rows}"))
        .unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_vaultwright"));
    command.args(["hash", "m.vault.yaml", "--table", "shop.orders", "r.csv"]).args(options);
    let Output { status, stdout, stderr } = command.current_dir(&folder).output().unwrap();
    (status.code(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

fn sha256(input: &str) -> String {
    digest(Algorithm::Sha256, input.as_bytes()).to_string()
}

#[test]
fn prints_each_digest_and_leaves_a_look_up_empty() {
    let (code, printed, notes) = hash("a1,NULL,7,2024-01-31\n", &[]);
    let (order, zero, day) = (sha256("A1"), "0".repeat(64), sha256("2024-01-31"));
    let header = "hk_order,hk_customer,hk_product,hk_buyer,hk_sale,hd_dates";
    assert_eq!((code, printed), (Some(0), format!("{header}\n{order},{zero},,{zero},,{day}\n")));
    assert!(notes.contains("hk_sale is left empty in 1 of the rows"), "{notes}");
}

#[test]
fn an_ambiguous_date_is_settled_by_an_option_or_by_a_row_far_below() {
    let row = "a1,b,,03/04/2024\n";
    let (code, printed, error) = hash(row, &[]);
    assert_eq!((code, printed.as_str()), (Some(2), ""));
    assert!(error.contains("line 2, column day") && error.contains("--dates"), "{error}");
    assert!(hash(row, &["--dates", "month-first"]).1.contains(&sha256("2024-03-04")));
    let filler = format!("{},b,,\n", "a".repeat(1000)).repeat(600);
    assert!(
        hash(&format!("{row}{filler}a2,b,,31/01/2024\n"), &[]).1.contains(&sha256("2024-04-03"))
    );
}
