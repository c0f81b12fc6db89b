use vaultwright_diagram::{Cargo, Label, Symbol};
use vaultwright_plan::Plan;

use crate::Hand;

const SOURCES: &str = "
sources:
  - name: shop
    tables:
      - name: customers
        columns: [{name: id}, {name: email}, {name: city}, {name: referrer}]
        primary_key: [id]
        foreign_keys: [{columns: [referrer], references: shop.customers}]
      - name: orders
        columns: [{name: order_no}, {name: buyer}, {name: sku}, {name: total}]
        foreign_keys: [{columns: [buyer], references: shop.customers}]
      - {name: products, columns: [{name: sku}, {name: colour}]}
      - {name: shops, columns: [{name: id}]}
hubs:
  - {name: customer, key: [email], from: [{table: shop.customers, key: [email]}]}
  - {name: order, key: [order_no], from: [{table: shop.orders, key: [order_no]}]}
  - {name: product, key: [sku], from: [{table: shop.products, key: [sku]}]}
  - {name: store, key: [id], from: [{table: shop.shops, key: [id]}]}
";

impl Hand {
    fn drop_columns(
        &mut self,
        table: &str,
        columns: &[&str],
        on: Option<&str>,
    ) -> Result<(), String> {
        let table = self.board.model.table(table).unwrap().1.id;
        self.drop(
            Cargo::Columns { table, columns: columns.iter().map(|it| (*it).into()).collect() },
            on,
        )
    }

    #[track_caller]
    fn expect_sound(&self) {
        let problems = Plan::of(&self.board.model).problems;
        assert!(problems.is_empty(), "{problems:#?}");
    }
}

#[test]
fn a_link_is_fed_through_foreign_keys_and_telling_names() {
    let mut hand = Hand::on(SOURCES);
    hand.connect("order", "customer").unwrap();
    hand.expect("{lookup: shop.customers, match: {buyer: id}, take: email}");
    hand.connect("product", "order_customer").unwrap();
    hand.expect("product: [sku]");
    hand.connect("customer", "customer").unwrap();
    hand.expect("match: {referrer: id}");
    hand.expect("child_customer: [email]");
    hand.expect_sound();
}

#[test]
fn two_columns_called_id_are_not_taken_for_one_key() {
    let mut hand = Hand::on(SOURCES);
    hand.connect("store", "customer").unwrap();
    assert_eq!(hand.board.model.links[0].from, []);
}

#[test]
fn a_new_satellite_takes_its_parents_unused_columns() {
    let mut hand = Hand::on(SOURCES);
    hand.drop(Cargo::Connection(hand.id("product")), None).unwrap();
    hand.expect("hub: product from: shop.products attributes: [colour]");
    hand.drop(Cargo::Connection(hand.id("product")), None).unwrap();
    hand.expect("name: product_details_2 hub: product attributes: [description]");
    hand.expect_sound();
}

#[test]
fn dropped_columns_replace_what_a_drawn_box_started_with() {
    let mut hand = Hand::on(SOURCES);
    hand.drop(Cargo::New(Symbol::Hub), None).unwrap();
    hand.apply(hand.board.relabel(&Label::Name(hand.id("hub")), "town")).unwrap();
    hand.drop(Cargo::New(Symbol::SATELLITE), Some("town")).unwrap();
    let refusal = hand.drop_columns("shop.customers", &["email"], Some("town_details"));
    assert_eq!(
        refusal.unwrap_err(),
        "shop.customers does not feed town. Drop its key column on town first."
    );
    hand.drop_columns("shop.customers", &["city"], Some("town")).unwrap();
    hand.drop_columns("shop.customers", &["email"], Some("town_details")).unwrap();
    hand.expect("name: town key: [city]");
    hand.expect("hub: town from: shop.customers attributes: [email]");
    let refusal = hand.drop_columns("shop.orders", &["total"], Some("town_details"));
    assert!(refusal.unwrap_err().contains("loads from shop.customers"));
    hand.expect_sound();
}

#[test]
fn an_attribute_splits_off_and_keeps_its_column_when_renamed() {
    let mut hand = Hand::on(SOURCES);
    hand.drop_columns("shop.orders", &["total", "sku"], Some("order")).unwrap();
    hand.drop(Cargo::Attribute { owner: hand.id("order_details"), index: 0 }, None).unwrap();
    hand.apply(hand.board.relabel(&Label::Attribute(hand.id("order_total"), 0), "amount")).unwrap();
    hand.expect("attributes: [sku] - name: order_total hub: order from: shop.orders attributes: - {name: amount, column: total}");
    hand.expect_sound();
}

#[test]
fn a_paste_brings_the_tables_that_it_reads() {
    let mut hand = Hand::on(SOURCES);
    hand.connect("order", "customer").unwrap();
    hand.select(&["order", "customer", "order_customer"]);
    let mut other = Hand::on("");
    let pasted = other.board.paste(&hand.board.copy().unwrap(), Default::default());
    other.apply(Ok(pasted.unwrap())).unwrap();
    assert_eq!(other.board.model.tables().count(), 2);
    other.expect_sound();
}
