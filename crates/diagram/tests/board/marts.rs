use vaultwright_diagram::draw::Theme;
use vaultwright_diagram::{Cargo, Drawing, Symbol};
use vaultwright_model::Kind;
use vaultwright_plan::Plan;

use crate::Hand;

const VAULT: &str = "
hubs: [{name: customer, key: [no]}, {name: order, key: [no]}, {name: product, key: [no]}, {name: store, key: [no]}]
links:
  - {name: line, ends: [{hub: product}, {hub: order}]}
  - {name: purchase, ends: [{hub: order}, {hub: customer, role: buyer}, {hub: store}]}
  - {name: part, ends: [{hub: product, role: whole}, {hub: product, role: piece}]}
satellites:
  - {name: contact, hub: customer, attributes: [city]}
  - {name: phones, hub: customer, child_key: [kind], delivers: sets, attributes: [phone]}
  - {name: terms, hub: order, attributes: [total]}
";

impl Hand {
    /// Adds a mart, and calls it `name`.
    fn add_mart(&mut self, kind: Kind, on: Option<&str>, name: &str) -> Result<(), String> {
        self.drop(Cargo::New(Symbol::Mart(kind)), on)?;
        let mut model = (*self.board.model).clone();
        let added = model.entities().filter(|it| it.kind() == kind).last().unwrap();
        model.apply(vaultwright_model::Edit::rename(&added, name));
        self.show(model);
        Ok(())
    }

    #[track_caller]
    fn expect_planned(&self, part: &str) {
        self.expect(part);
        assert_eq!(Plan::of(&self.board.model).problems, []);
    }
}

#[test]
fn a_new_mart_reads_all_that_fits_it() {
    let mut hand = Hand::on(VAULT);
    hand.add_mart(Kind::Pit, Some("customer"), "then").unwrap();
    hand.expect_planned("name: then hub: customer satellites: [contact, phones]");
    hand.add_mart(Kind::Dimension, Some("customer"), "who").unwrap();
    hand.expect_planned("name: who hub: customer satellites: [contact]");
    hand.add_mart(Kind::Fact, Some("purchase"), "sale").unwrap();
    hand.connect("sale", "terms").unwrap();
    hand.expect_planned("name: sale link: purchase satellites: [terms] dimensions: {buyer: who}");

    let sale = hand.board.model.find(Kind::Fact, "sale").unwrap();
    let (drawing, sheet) =
        Drawing::star(&hand.board.model, Some(&Plan::of(&hand.board.model)), &sale);
    let svg = drawing.svg(sheet, "", Theme::Light);
    assert!(
        [">fact_sale<", ">dim_who<", ">buyer<", ">dk_buyer<"].iter().all(|it| svg.contains(it)),
        "{svg}"
    );
}

#[test]
fn a_fact_on_a_bare_link_reads_the_hub_that_drives_it() {
    let mut hand = Hand::on(&VAULT.replace("[{hub: order},", "[{hub: order, driving: true},"));
    hand.add_mart(Kind::Fact, Some("purchase"), "sale").unwrap();
    hand.expect_planned("name: sale link: purchase satellites: [terms]");
    hand.add_mart(Kind::Fact, Some("line"), "sold").unwrap();
    assert_eq!(hand.board.model.facts[1].satellites, []);
}

#[test]
fn what_a_mart_cannot_read_is_refused_with_the_reason() {
    let mut hand = Hand::on(VAULT);
    assert_eq!(
        hand.add_mart(Kind::Fact, Some("order"), "x").unwrap_err(),
        "A fact stands on a link."
    );
    hand.add_mart(Kind::Dimension, Some("customer"), "who").unwrap();
    assert!(hand.connect("who", "phones").unwrap_err().contains("several rows for a key"));
    assert!(hand.connect("terms", "who").unwrap_err().contains("does not stand on"));
    assert!(hand.connect("who", "contact").unwrap_err().contains("already"));
}

#[test]
fn a_path_is_picked_link_by_link_with_the_roles_that_it_needs() {
    let mut hand = Hand::on(VAULT);
    hand.add_mart(Kind::Bridge, Some("customer"), "way").unwrap();
    assert!(hand.connect("way", "line").unwrap_err().contains("no end where the path stops"));
    ["purchase", "line", "part"].iter().for_each(|link| hand.connect("way", link).unwrap());
    hand.expect_planned("path: - {name: purchase, to: order} - line - {name: part, from: whole}");
}

#[test]
fn selected_links_make_a_bridge_if_they_join_up() {
    let mut hand = Hand::on(VAULT);
    hand.select(&["purchase", "part"]);
    assert!(hand.board.insert(Symbol::Mart(Kind::Bridge)).unwrap_err().contains("do not join up"));
    hand.select(&["line", "part"]);
    hand.apply(hand.board.insert(Symbol::Mart(Kind::Bridge))).unwrap();
    hand.expect_planned("name: order_piece hub: order path: - line - {name: part, from: whole}");
}

#[test]
fn a_fact_reaches_a_dimension_through_a_link_that_gives_one_partner() {
    let driven = VAULT
        .replace("[{hub: order}, {hub: customer", "[{hub: order, driving: true}, {hub: customer");
    let mut hand =
        Hand::on(&format!("{driven}  - {{name: held, link: purchase, kind: effectivity}}"));
    hand.add_mart(Kind::Dimension, Some("customer"), "who").unwrap();
    hand.add_mart(Kind::Fact, Some("line"), "sale").unwrap();
    hand.expect_planned("link: line through: [purchase] dimensions: {buyer: who}");
    let mut model = (*hand.board.model).clone();
    model.apply(vaultwright_model::Edit::Remove(vec![hand.id("purchase")]));
    assert!(model.facts[0].through.is_empty() && model.facts[0].dimensions.is_empty());
}
