//! The dates that PITs have snapshots for. Today is the day of the newest load, so no clock is read.

use vaultwright_model::{DataType, Slot};
use vaultwright_plan::{Level, MartShape, Period, Role, Table};

use crate::dialect::Value;
use crate::query::{Over, Rel, Select, Steps, any_of, descending};
use crate::script::{Block, Statement};
use crate::writer::Writer;

const DAY: &str = "dv_day";

impl<'a> Writer<'a> {
    fn calendar(&self) -> &'a Table {
        self.plan.calendar.as_ref().expect("a plan with a PIT has a calendar")
    }

    /// The day of the first or last load that stands.
    fn load_day(&self, aggregate: &str) -> Select {
        let day = self.dialect.day_of(&format!("{aggregate}({})", self.logged(Slot::LoadDate)));
        self.log_rows()
            .column(DAY, day)
            .filter(format!("{} IS NULL", self.logged("backed_out_dts")))
    }

    /// Conditions: the calendar's row `c` is one that the level keeps.
    fn is_kept(&self, level: &Level, since: Option<&str>) -> Vec<String> {
        let at = |role: Role| self.at("c", self.calendar(), role);
        let first = match since {
            Some(day) => Some(self.dialect.moment(day, DataType::Date)),
            None => level.keep.is_none().then(|| self.load_day("MIN").nested()),
        };
        [format!("{} = {}", at("dv_level".into()), self.dialect.literal(level.period.word()))]
            .into_iter()
            .chain(level.keep.map(|keep| format!("{} <= {keep}", at("dv_age".into()))))
            .chain(first.map(|first| format!("{} >= {first}", at(Slot::SnapshotDate.into()))))
            .collect()
    }

    /// The calendar's rows `c` that the level keeps, and their date.
    pub(super) fn kept_days(&self, level: &Level, since: Option<&str>) -> (Select, String) {
        let rows =
            Select::from(self.aliased(self.calendar(), "c")).filters(self.is_kept(level, since));
        (rows, self.at("c", self.calendar(), Slot::SnapshotDate))
    }

    /// Keeps a daily calendar from listing a century on each load.
    fn is_a_kept_day(&self, day: &str) -> Option<String> {
        let (mut most, mut oldest, mut has_daily) = (0, None, false);
        for mart in &self.plan.marts {
            let MartShape::Pit { levels, since } = &mart.shape else { continue };
            match levels[0] {
                Level { keep: Some(keep), period: Period::Day, .. } => most = most.max(keep),
                Level { keep: None, .. } => {
                    (has_daily, oldest) = (true, since.as_ref().into_iter().chain(oldest).min());
                }
                Level { .. } => {}
            }
        }
        let firsts = oldest.map(|it| self.dialect.moment(it, DataType::Date));
        let firsts = firsts.into_iter().chain([self.load_day("MIN").nested()]);
        let ways: Vec<String> =
            firsts.map(|it| format!("{day} >= {it}")).chain([format!("n.dv_n < {most}")]).collect();
        has_daily.then(|| any_of(&ways))
    }

    /// From 0, at least that many.
    fn numbers(&self, steps: &mut Steps, count: u32) -> Rel {
        let digits: Vec<Select> =
            (0..10).map(|it| Select::default().column("dv_digit", it.to_string())).collect();
        let digits = steps.add("digits", digits);
        let places = 0..=(count - 1).ilog10();
        let terms: Vec<String> =
            places.clone().map(|it| format!("{} * d{it}.dv_digit", 10_u32.pow(it))).collect();
        let join = |rows: Select, it| {
            rows.clause(format!("CROSS JOIN {}", digits.aliased(&format!("d{it}"))))
        };
        let rows = places.skip(1).fold(Select::from(digits.aliased("d0")), join);
        steps.add("numbers", rows.column("dv_n", terms.join(" + ")))
    }

    pub fn set_calendar(&self) -> Block<'a> {
        let (dialect, table, mut steps) = (self.dialect, self.calendar(), Steps::default());
        let levels = || self.plan.marts.iter().flat_map(|mart| mart.levels());
        let reach = |period: Period| {
            let days = |it: &Level| {
                it.keep.map_or(Period::REACH, |keep| u32::from(keep) * period.most_days())
            };
            levels().filter(|level| level.period == period).map(days).max()
        };
        // Sundays are counted from the first one, and there are this many until the year 2141.
        let count = Period::ALL.into_iter().filter_map(reach).fold(10_000, u32::max);
        let numbers = self.numbers(&mut steps, count);
        let today = steps.add("today", self.load_day("MAX"));
        let rows =
            Select::from(numbers.aliased("n")).clause(format!("CROSS JOIN {}", today.aliased("t")));
        let rows = rows.filter(format!("t.{DAY} IS NOT NULL"));
        let days_back = |days: &str| dialect.add_days(&format!("t.{DAY}"), &format!("0 - {days}"));
        let first = dialect.moment(Period::FIRST_DAY, DataType::Date);
        // The day after the end of a month or year is its first.
        let next_is = |start: u32, text: &str| {
            let next =
                Value::new(dialect.add_days(&format!("t.{DAY}"), "1 - n.dv_n"), DataType::Date);
            let part = dialect.substring(&dialect.text_of(&next), start, Some(text.len() as u32));
            format!("{part} = {}", dialect.literal(text))
        };
        let ends = Period::ALL.into_iter().filter_map(|period| {
            let reach = reach(period)?.to_string();
            let (day, mut conditions) = (days_back("n.dv_n"), vec![format!("n.dv_n < {reach}")]);
            let day = match period {
                Period::Day => {
                    conditions.extend(self.is_a_kept_day(&day));
                    day
                }
                Period::Week => {
                    let sunday = dialect.add_days(&first, "7 * n.dv_n");
                    conditions = vec![
                        format!("{sunday} <= t.{DAY}"),
                        format!("{sunday} > {}", days_back(&reach)),
                    ];
                    sunday
                }
                Period::Month | Period::Year => {
                    conditions.push(if period == Period::Month {
                        next_is(9, "01")
                    } else {
                        next_is(6, "01-01")
                    });
                    day
                }
            };
            Some(
                rows.clone()
                    .column("dv_level", dialect.literal(period.word()))
                    .column(DAY, day)
                    .filters(conditions),
            )
        });
        let ends = steps.add("period_ends", ends.collect::<Vec<_>>());
        let aged =
            ends.window(&["dv_level".into()], descending([DAY]), vec![("dv_age", Over::Position)]);
        let aged = steps.add("aged", aged);
        let rows = self.row(Select::from(aged.aliased("a")), table, |column| match column.role {
            Role::Own(name) => Some(format!("a.{name}")),
            _ => Some(format!("a.{DAY}")),
        });
        let mut block = Block::default();
        block.add(
            "List the ends of the days, weeks, months and years up to the newest load.",
            Statement::Delete { table, conditions: Vec::new() },
        );
        block.add("", Statement::Insert { table, query: steps.finish(rows) });
        block
    }
}
