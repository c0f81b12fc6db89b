use vaultwright_diagram::{Align, Cargo, Input, Label, Pointer, Symbol, vec2};
use vaultwright_model::{History, Model, Severity, file};
use vaultwright_plan::Plan;

use crate::{Hand, pointer};

const SHOP: &str = "
hubs: [{name: customer, key: [no]}, {name: order, key: [no]}]
links: [{name: purchase, ends: [{hub: customer}, {hub: order}]}]
satellites:
  - {name: person, hub: customer, attributes: [city, age]}
  - {name: held, link: purchase, kind: effectivity}
references: [{name: country, key: [code]}]
diagrams:
  - hubs: {customer: [100, 100], order: [700, 100]}
    links: {purchase: [400, 100]}
    satellites: {person: [101, 300], held: [400, 300]}
    references: {country: [700, 300]}
";

#[test]
fn a_move_snaps_to_a_neighbour_unless_it_is_free() {
    let mut hand = Hand::on(SHOP);
    hand.drag(pointer(vec2(750.0, 120.0)), vec2(154.0, 621.0)).unwrap();
    hand.expect("order: [101, 600]");
    let free = Pointer { is_free: true, ..pointer(vec2(150.0, 620.0)) };
    hand.drag(free, vec2(153.0, 631.0)).unwrap();
    hand.expect("order: [104, 611]");
}

#[test]
fn a_shaky_click_and_a_cancelled_drag_change_nothing() {
    let mut hand = Hand::on(SHOP);
    let press = Input::Down(pointer(vec2(750.0, 120.0)));
    hand.board.input(press.clone());
    assert_eq!(hand.board.input(Input::Up(pointer(vec2(752.0, 121.0)))), None);
    assert_eq!(hand.board.selection, [hand.id("order")]);
    for input in [press, Input::Move(pointer(vec2(900.0, 900.0))), Input::Cancel] {
        hand.board.input(input);
    }
    assert_eq!(hand.board.input(Input::Up(pointer(vec2(900.0, 900.0)))), None);
}

#[test]
fn a_connection_that_breaks_a_rule_says_why() {
    let mut hand = Hand::on(SHOP);
    let before = hand.text();
    for (from, to, reason) in [
        ("person", "held", "never another satellite"),
        ("held", "order", "its parent is a link"),
        ("country", "purchase", "no end of a link"),
        ("order", "country", "no end of a link"),
        ("person", "customer", "already describes"),
    ] {
        assert!(hand.connect(from, to).unwrap_err().contains(reason), "{from} to {to}");
    }
    assert_eq!(hand.text(), before);
    hand.connect("order", "customer").unwrap();
    hand.connect("purchase", "order_customer").unwrap();
    assert!(hand.connect("order_customer", "purchase").unwrap_err().contains("circle"));
}

#[test]
fn a_hub_used_twice_gets_roles() {
    let mut hand = Hand::on(SHOP);
    hand.connect("customer", "purchase").unwrap();
    hand.expect("{hub: customer, role: first_customer} - {hub: order} - {hub: customer, role: second_customer}");
    hand.connect("order", "order").unwrap();
    hand.expect("kind: hierarchical ends: - {hub: order, role: parent_order} - {hub: order, role: child_order}");
}

#[test]
fn a_name_that_is_empty_or_taken_is_refused() {
    let hand = Hand::on(SHOP);
    let rename = |name| hand.board.relabel(&Label::Name(hand.id("order")), name).err();
    assert_eq!(rename(" ").unwrap(), "Every hub needs a name.");
    assert_eq!(rename("Customer ").unwrap(), "Another hub is already called customer.");
    assert_eq!(rename("ORDER"), None);
}

#[test]
fn an_edge_stays_selected_when_its_role_is_named() {
    let mut hand = Hand::on(SHOP);
    hand.select(&["purchase"]);
    hand.board.choose_next_edge();
    hand.apply(hand.board.relabel(&hand.board.label().unwrap(), "buyer")).unwrap();
    hand.apply(hand.board.toggle_driving(hand.board.chosen_edge.as_ref().unwrap())).unwrap();
    hand.expect("{hub: customer, role: buyer, driving: true}");
}

#[test]
fn a_duplicate_keeps_its_ties_within_and_without() {
    let mut hand = Hand::on(SHOP);
    hand.select(&["customer", "purchase", "person"]);
    hand.apply(hand.board.duplicate(vec2(0.0, 500.0))).unwrap();
    hand.expect("name: purchase_2 ends: - {hub: customer_2} - {hub: order}");
    hand.expect("name: person_2 hub: customer_2");
    hand.expect("customer_2: [100, 600]");
}

#[test]
fn a_paste_elsewhere_drops_ties_to_what_is_not_there() {
    let mut hand = Hand::on(SHOP);
    hand.select(&["customer", "purchase"]);
    let mut other = Hand::on("");
    let pasted = other.board.paste(&hand.board.copy().unwrap(), vec2(0.0, 0.0));
    other.apply(Ok(pasted.unwrap())).unwrap();
    other.expect("name: purchase ends: - {hub: customer} diagrams");
    assert_eq!(other.board.paste("a,b\n1,2", vec2(0.0, 0.0)), None);
}

#[test]
fn folded_satellites_move_with_their_parent() {
    let mut hand = Hand::on(SHOP);
    hand.select(&["customer"]);
    hand.apply(hand.board.toggle_fold(&hand.board.selection)).unwrap();
    assert!(hand.board.scene.node(hand.id("person")).is_none());
    hand.apply(Ok(hand.board.move_by(vec2(0.0, 50.0)))).unwrap();
    hand.expect("person: [101, 350]");
}

#[test]
fn aligns_and_spaces_evenly() {
    let mut hand = Hand::on(SHOP);
    hand.select(&["customer", "held", "country"]);
    hand.apply(hand.board.align(Align::Top)).unwrap();
    hand.expect("country: [700, 100]");
    hand.apply(hand.board.align(Align::Across)).unwrap();
    let gap = |left, right| hand.rect(right).min.x - hand.rect(left).max.x;
    assert_eq!(gap("customer", "held"), gap("held", "country"));
}

#[test]
fn whatever_is_only_drawn_has_no_error_and_survives_saving() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut hand = Hand::on("");
        hand.drop(Cargo::New(Symbol::Hub), None).unwrap();
        let mut history = History::new(Model::clone(&hand.board.model));
        for _ in 0..25 {
            let entities: Vec<_> = hand.board.model.entities().collect();
            let [one, other] = [(); 2].map(|()| random.choice(&entities).unwrap().id());
            let (cargo, target) = match random.choice(Symbol::ALL).unwrap() {
                symbol @ (Symbol::Hub | Symbol::Reference | Symbol::Note) => {
                    (Cargo::New(symbol), None)
                }
                Symbol::Link(_) => (Cargo::Connection(one), Some(other)),
                satellite => (Cargo::New(satellite), Some(one)),
            };
            let Ok(change) =
                hand.board.propose(&cargo, target, vec2(random.f64(), random.f64()) * 3000.0)
            else {
                continue;
            };
            history.apply(change.edit);
            hand.show(Model::clone(history.model()));
            let findings = vaultwright_rules::check(history.model(), &Plan::of(history.model()));
            // A change to what a mart reads may leave that mart with a choice to make.
            let is_older_mart = |id| entities.iter().any(|it| it.id() == id && it.kind().is_mart());
            let errors = findings.iter().filter(|it| {
                it.severity == Severity::Error && !it.subject.is_some_and(is_older_mart)
            });
            let errors: Vec<_> = errors.map(|it| &it.message).collect();
            assert!(errors.is_empty(), "seed {seed}, {}: {errors:#?}", change.says);
        }
        let text = file::write(history.model());
        assert_eq!(file::write(&file::read(&text).unwrap()), text);
    }
}
