//! PITs, bridges, dimensions and facts against plain as-of searches, on random histories.

use fastrand::Rng;
use jiff::ToSpan;
use jiff::civil::{Date, DateTime, Weekday, date};
use vaultwright_testbed::engines;

use crate::as_of::{Cells, History, time};
use crate::migration::{migrate, model};
use crate::vault::{Vault, in_each_mode, on_each_engine, seeds};

pub const MODEL: &str = concat!("\n", include_str!("marts.vault.yaml"));
const FIRST_LOAD: Date = date(2023, 12, 27);

fn moment(random: &mut Rng) -> String {
    let day = date(2023, 12, 20) + (4 * random.i32(0..9)).days();
    format!("'{day} {}'", random.choice(["00:00:00", "08:00:00", "23:59:59"]).unwrap())
}

/// Few keys, values and times, so that ties, repeats, late rows and conflicts are common.
fn batch(random: &mut Rng) -> Vec<(&'static str, String)> {
    let shapes = [
        ("s.crm", "cvvtd"),
        ("s.scores", "cvn"),
        ("s.tiers", "cv"),
        ("s.phones", "cpv"),
        ("east.addresses", "cvt"),
        ("s.orders", "oCTtd"),
        ("s.lines", "opvd"),
    ];
    let cell = |random: &mut Rng, kind: char| match kind {
        'C' | 'T' if random.u8(..6) == 0 => "null".into(),
        'c' | 'C' => format!("'C{}'", random.u8(..4)),
        'o' => format!("'O{}'", random.u8(..4)),
        'p' => format!("'P{}'", random.u8(..2)),
        'v' => format!("'v{}'", random.u8(..2)),
        'n' => random.u8(..9).to_string(),
        'd' => random.choice(["'D'", "'U'", "'U'", "'U'"]).unwrap().into(),
        _ => moment(random),
    };
    let table = |(table, kinds): (&'static str, &str)| {
        let row = |random: &mut Rng| {
            kinds.chars().map(|it| cell(random, it)).collect::<Vec<_>>().join(", ")
        };
        let rows: Vec<String> = (0..random.u8(..5)).map(|_| format!("({})", row(random))).collect();
        (table, rows.join(", "))
    };
    shapes.into_iter().map(table).collect()
}

/// Gives the load's date.
pub fn load_randomly(vault: &Vault, random: &mut Rng, after: Option<DateTime>) -> DateTime {
    let hours = random.choice([1, 1, 24, 24, 72, 400]).unwrap();
    let at = after.map_or(FIRST_LOAD.at(2, 0, 0, 0), |last| last + hours.hours());
    let batch = batch(random);
    let batch: Vec<(&str, &str)> =
        batch.iter().map(|(table, rows)| (*table, rows.as_str())).collect();
    vault.load_at(&at.strftime("%F %T").to_string(), &batch);
    at
}

#[track_caller]
fn assert_same(mut found: Vec<Cells>, mut wanted: Vec<Cells>, what: &str) {
    found.sort();
    wanted.sort();
    assert_eq!(found, wanted, "{what}");
}

fn holds(from: &Option<String>, to: &Option<String>, at: DateTime) -> bool {
    time(from).unwrap() <= at && time(to).is_none_or(|to| at < to)
}

pub struct Truth<'v> {
    vault: &'v Vault,
    contact: History,
    score: History,
    tier: History,
    address: History,
    phones: History,
    order: History,
    purchase: History,
    line: History,
    /// Each with when it was loaded.
    customers: Vec<(String, DateTime)>,
    zero: String,
}

impl<'v> Truth<'v> {
    /// Checks every mart, and gives the number of rows that it compared.
    pub fn check(vault: &'v Vault) -> usize {
        let customer = "hk_customer";
        let keys = vault
            .database
            .query("select hk_customer, load_dts from vault.hub_customer order by load_dts");
        let customers: Vec<_> =
            keys.iter().map(|it| (it[0].clone().unwrap(), time(&it[1]).unwrap())).collect();
        let truth = Self {
            vault,
            contact: History::of(vault, "contact", customer, ", name, city", 0),
            score: History::as_loaded(vault, "score", customer, ", score", "dv_order_lsn"),
            tier: History::of(vault, "tier", customer, ", tier", 0),
            address: History::of(vault, "address", customer, ", city", 9),
            phones: History::of(vault, "phones", customer, ", phone", 0),
            order: History::of(vault, "order", "hk_order", ", ordered_at", 0),
            purchase: History::of(vault, "purchase", "hk_purchase", "", 0),
            line: History::of(vault, "line", "hk_line", ", quantity", 0),
            zero: customers[0].0.clone(),
            customers,
        };
        [truth.pits(), truth.dimensions(), truth.bridge(), truth.facts()].into_iter().min().unwrap()
    }

    fn query(&self, sql: &str) -> Vec<Cells> {
        self.vault.database.query(sql)
    }

    /// Each moment at which anything changes, and the one before it.
    fn probes(&self) -> Vec<DateTime> {
        let all =
            [&self.contact, &self.score, &self.tier, &self.address, &self.purchase, &self.line];
        let starts = all.into_iter().flat_map(History::starts);
        let mut probes: Vec<DateTime> = starts.flat_map(|it| [it - 1.microsecond(), it]).collect();
        probes.sort();
        probes.dedup();
        probes
    }

    fn pits(&self) -> usize {
        let today = self.query(
            "select max(load_dts) as newest from vault.load_log where backed_out_dts is null",
        );
        let today = time(&today[0][0]).map(|it| it.date());
        let back = || today.into_iter().flat_map(|it| it.series((-1).day()));
        let levels: [(&str, Vec<Date>); 4] = [
            ("daily", back().take(3).collect()),
            ("weekly", back().filter(|it| it.weekday() == Weekday::Sunday).take(2).collect()),
            ("monthly", back().filter(|it| *it == it.last_of_month()).take(2).collect()),
            ("yearly", back().filter(|it| *it == it.last_of_year()).take(1).collect()),
        ];
        for (level, days) in &levels {
            let found = self
                .query(&format!("select distinct snapshot_date from vault.pit_customer_{level}"));
            assert_same(found, days.iter().map(|it| vec![Some(it.to_string())]).collect(), level);
        }
        let mut days: Vec<Date> = levels.into_iter().flat_map(|it| it.1).collect();
        days.sort();
        days.dedup();
        let mut wanted = Vec::new();
        for (day, (key, loaded)) in
            days.iter().flat_map(|day| self.customers.iter().map(move |it| (day, it)))
        {
            let end = day.at(23, 59, 59, 999_999_999);
            let all = [(&self.contact, 2), (&self.score, 1), (&self.tier, 1), (&self.address, 1)];
            if *loaded <= end || all.iter().any(|it| it.0.at(key, end).is_some()) {
                let row = [Some(key.clone()), Some(day.to_string())].into_iter();
                let row: Cells =
                    row.chain(all.iter().flat_map(|it| it.0.values(key, end, it.1))).collect();
                let phones = Some(self.phones.members(key, end)).filter(|it| !it.is_empty());
                wanted.extend(
                    phones
                        .unwrap_or(vec![None])
                        .into_iter()
                        .map(|it| [row.clone(), vec![it]].concat()),
                );
            }
        }
        let join = |name: &str, key: &str, order: &[&str]| {
            let columns = [key, "load_dts"].into_iter().chain(order.iter().copied());
            let on: Vec<String> = columns
                .map(|it| {
                    format!("s_{name}.{it} = p.{name}_{}", it.trim_start_matches("dv_order_"))
                })
                .collect();
            format!(" join vault.sat_{name} s_{name} on {}", on.join(" and "))
        };
        let (key, dated) = ("hk_customer", &["dv_order_changed_at"][..]);
        let joins = [
            ("contact", dated),
            ("score", &["dv_order_lsn"]),
            ("tier", &[]),
            ("address", dated),
            ("phones", &[]),
        ];
        let found = self.query(&format!(
            "select p.hk_customer, p.snapshot_date, name, s_contact.city, score, tier, s_address.city as east_city, phone \
             from vault.pit_customer p{}",
            joins.map(|(name, order)| join(name, key, order)).concat()
        ));
        assert_same(found, wanted, "the logarithmic PIT");

        let orders = self.query("select hk_order, load_dts from vault.hub_order");
        let mut wanted = Vec::new();
        for day in back().take_while(|it| *it >= date(2023, 12, 24)) {
            let end = day.at(23, 59, 59, 999_999_999);
            for (key, loaded) in
                orders.iter().map(|it| (it[0].clone().unwrap(), time(&it[1]).unwrap()))
            {
                if loaded <= end || self.order.at(&key, end).is_some() {
                    wanted.push(
                        [
                            vec![Some(day.to_string())],
                            self.order.values(&key, end, 1),
                            vec![Some(key)],
                        ]
                        .concat(),
                    );
                }
            }
        }
        let (count, joined) = (wanted.len(), join("order", "hk_order", dated));
        let found = self.query(&format!(
            "select snapshot_date, ordered_at, p.hk_order from vault.pit_order p{joined}"
        ));
        assert_same(found, wanted, "the daily PIT");
        count
    }

    fn customer(&self, key: &str, at: DateTime) -> Cells {
        let all = [(&self.contact, 2), (&self.score, 1), (&self.tier, 1), (&self.address, 1)];
        all.iter().flat_map(|(history, count)| history.backdated(key, at, *count)).collect()
    }

    fn dimensions(&self) -> usize {
        let (values, period) = (
            "name, contact_city, score, tier, address_city",
            "hk_customer, dv_valid_from, dv_valid_to",
        );
        let order = "order by hk_customer, dv_valid_from";
        let rows =
            self.query(&format!("select {period}, {values} from vault.dim_customer {order}"));
        let towns = self.query(&format!("select {period}, city from vault.dim_town {order}"));
        for at in self.probes() {
            let held = |rows: &[Cells]| {
                let held = rows.iter().filter(|it| holds(&it[1], &it[2], at));
                held.map(|it| [&it[..1], &it[3..]].concat()).collect()
            };
            let keys = || {
                self.customers
                    .iter()
                    .map(|(key, _)| (vec![Some(key.clone())], self.customer(key, at)))
            };
            assert_same(
                held(&rows),
                keys().map(|(key, values)| [key, values].concat()).collect(),
                &format!("at {at}"),
            );
            assert_same(
                held(&towns),
                keys().map(|(key, values)| [&key, &values[1..2]].concat()).collect(),
                &format!("towns at {at}"),
            );
        }
        for pair in rows.windows(2).chain(towns.windows(2)).filter(|it| it[0][0] == it[1][0]) {
            assert_ne!(pair[0][3..], pair[1][3..], "a version in which nothing changed");
        }
        let newest = |(key, _): &(String, _)| {
            [vec![Some(key.clone())], self.customer(key, DateTime::MAX)].concat()
        };
        let found = self.query(&format!("select hk_customer, {values} from vault.dim_now"));
        assert_same(found, self.customers.iter().map(newest).collect(), "the current dimension");
        rows.len()
    }

    fn link_rows(&self, sql: &str) -> Vec<Vec<String>> {
        let rows = self.query(sql).into_iter().map(|row| row.into_iter().flatten().collect());
        rows.filter(|row: &Vec<String>| row[0] != self.zero).collect()
    }

    fn bridge(&self) -> usize {
        let purchases =
            self.link_rows("select hk_buyer, hk_purchase, hk_order from vault.link_purchase");
        let lines = self.link_rows("select hk_order, hk_line, hk_product from vault.link_line");
        let held = History::of(self.vault, "line_held", "hk_line", "", 0);
        let rows = self.query(
            "select dv_valid_from, dv_valid_to, hk_customer, hk_purchase, hk_order, hk_line, hk_product from vault.bridge_bought",
        );
        for at in self.probes() {
            let mut wanted = Vec::new();
            for purchase in purchases.iter().filter(|it| self.purchase.is_active(&it[1], at)) {
                for line in
                    lines.iter().filter(|it| it[0] == purchase[2] && held.is_active(&it[1], at))
                {
                    wanted.push(purchase.iter().chain(&line[1..]).cloned().map(Some).collect());
                }
            }
            let found =
                rows.iter().filter(|it| holds(&it[0], &it[1], at)).map(|it| it[2..].to_vec());
            assert_same(found.collect(), wanted, &format!("the bridge at {at}"));
        }
        rows.len()
    }

    fn facts(&self) -> usize {
        let purchases =
            self.link_rows("select hk_purchase, hk_order, hk_buyer from vault.link_purchase");
        let holding = purchases.iter().filter(|it| self.purchase.is_active(&it[0], DateTime::MAX));
        let wanted = holding.map(|it| {
            let ordered_at = self.order.values(&it[1], DateTime::MAX, 1);
            let at = time(&ordered_at[0]).or(self.purchase.first_start(&it[0])).unwrap();
            [
                vec![Some(it[0].clone()), Some(at.strftime("%F %T").to_string())],
                ordered_at,
                self.customer(&it[2], at),
            ]
            .concat()
        });
        let found = self.query(
            "select f.hk_purchase, dv_time, ordered_at, name, contact_city, score, tier, address_city \
             from vault.fact_purchase f join vault.dim_customer d on d.dk_customer = f.dk_buyer",
        );
        assert_same(found, wanted.collect(), "the stored fact");

        let held = History::of(self.vault, "line_held", "hk_line", "", 0);
        let lines = self.link_rows("select hk_line, hk_order, l.load_dts, product from vault.link_line l join vault.hub_product p on p.hk_product = l.hk_product");
        let holding = lines.iter().filter(|it| held.is_active(&it[0], DateTime::MAX));
        let wanted = holding.clone().map(|it| {
            let mut purchases = purchases.iter().filter(|purchase| purchase[1] == it[1]);
            let buyer = purchases
                .find(|it| self.purchase.is_active(&it[0], DateTime::MAX))
                .map_or(&self.zero, |it| &it[2]);
            let at = time(&self.order.values(&it[1], DateTime::MAX, 1)[0])
                .unwrap_or(it[2].parse().unwrap());
            [
                vec![Some(it[0].clone())],
                self.tier.values(buyer, DateTime::MAX, 1),
                self.customer(buyer, at),
            ]
            .concat()
        });
        let found = self.query(
    "select f.hk_line, f.tier as newest_tier, name, contact_city, score, d.tier, address_city \
     from vault.fact_sold f join vault.dim_customer d on d.dk_customer = f.dk_buyer",
);
        assert_same(found, wanted.collect(), "the fact that reaches through a link");
        let holding = holding.filter(|it| {
            self.line.at(&it[0], DateTime::MAX).is_none()
                || self.line.is_active(&it[0], DateTime::MAX)
        });
        let wanted = holding.map(|it| {
            let order = self.order.backdated(&it[1], it[2].parse().unwrap(), 1);
            [
                vec![Some(it[0].clone()), Some(it[3].clone())],
                self.line.values(&it[0], DateTime::MAX, 1),
                order,
            ]
            .concat()
        });
        let wanted: Vec<Cells> = wanted.collect();
        let count = wanted.len();
        let found = self.query(
            "select f.hk_line, product, quantity, ordered_at from vault.fact_line f join vault.dim_order d on d.dk_order = f.dk_order",
        );
        assert_same(found, wanted, "the fact as a view");
        count
    }
}

#[test]
fn marts_give_the_answers_of_as_of_searches_after_every_load_and_undo() {
    let seed = std::cell::Cell::new(0);
    for _ in 0..seeds(1) {
        in_each_mode(MODEL, |vault| {
            let (mut random, mut last) = (Rng::with_seed(seed.replace(seed.get() + 1)), None);
            println!("seed {}", seed.get() - 1);
            let mut compared = 0;
            for number in 1..=8 {
                last = Some(load_randomly(vault, &mut random, last));
                if number == 5 {
                    vault.run(vault.script("undo.sql"));
                }
                if number % 2 == 0 {
                    compared += Truth::check(vault);
                }
            }
            assert!(compared > 0, "some mart was always empty");
        });
    }
}

#[test]
fn erasing_a_key_reaches_the_stored_marts() {
    on_each_engine(MODEL, |vault| {
        let rows =
            "('C1', 'Ann', 'Oslo', '2024-01-01', 'U'), ('C1', 'Anne', 'Oslo', '2024-02-01', 'U')";
        let order = "('O1', 'C1', '2024-03-01', '2024-03-01', 'U')";
        vault.load_at("2024-03-02 00:00:00", &[("s.crm", rows), ("s.orders", order)]);
        let names = |mart| {
            vault
                .rows(&format!("select name, contact_city from vault.{mart} where customer = 'C1'"))
        };
        assert_eq!(names("dim_customer"), ["Ann Oslo", "Anne Oslo"]);
        vault.run("insert into vault.dv_erased_hub_customer (customer) values ('C1');");
        vault.run(vault.script("erase.sql"));
        assert_eq!([names("dim_customer"), names("dim_now")], [["- Oslo"], ["- Oslo"]]);
        Truth::check(vault);
    });
}

#[test]
fn a_migration_builds_the_marts_that_are_new_or_changed() {
    let plain = &MODEL[..MODEL.find("pits:").unwrap()];
    let earlier = (MODEL.replace("{name: tier}", "{name: tier, type: text(9)}"))
        .replace("days: 3, weeks: 2, months: 2, years: 1", "days: 5, weeks: 0, months: 0, years: 0")
        .replace(", tier, address]", "]")
        .replace("name: town,", "name: village,")
        .replace("    at: ordered_at\n", "");
    let narrow = plain.replace("{name: tier}", "{name: tier, type: text(9)}");
    for target in engines() {
        let (mut vault, mut random) = (Vault::new(target, &narrow), Rng::with_seed(3));
        let mut last = load_randomly(&vault, &mut random, None);
        for (old, new) in [(&*narrow, &*earlier), (&earlier, MODEL)] {
            last = load_randomly(&vault, &mut random, Some(last));
            migrate(&mut vault, &model(old), &model(new));
        }
        assert!(Truth::check(&vault) > 0);
        load_randomly(&vault, &mut random, Some(last));
        Truth::check(&vault);

        let kept = vault.rows("select hk_customer from vault.dim_now");
        let drops = migrate(&mut vault, &model(MODEL), &model(plain));
        assert_eq!(vault.rows("select hk_customer from vault.dim_now"), kept);
        vault.run(&drops);
        migrate(&mut vault, &model(plain), &model(MODEL));
        Truth::check(&vault);
    }
}
