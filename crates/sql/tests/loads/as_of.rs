//! What a satellite said about a key at a time, by a plain search through its history.

use jiff::ToSpan;
use jiff::civil::DateTime;

use crate::vault::Vault;

pub type Cells = Vec<Option<String>>;

pub fn time(cell: &Option<String>) -> Option<DateTime> {
    cell.as_ref().map(|text| text.parse().unwrap())
}

pub struct Version {
    key: String,
    start: DateTime,
    is_active: bool,
    pub values: Cells,
}

/// In the source's order.
pub struct History(Vec<Version>);

impl History {
    fn read(vault: &Vault, sql: &str, hours_east: i32) -> Self {
        let version = |row: Cells| Version {
            key: row[0].clone().unwrap(),
            start: time(&row[1]).unwrap() - hours_east.hours(),
            is_active: matches!(row[2].as_deref(), Some("1" | "true")),
            values: row[3..].to_vec(),
        };
        Self(vault.database.query(sql).into_iter().map(version).collect())
    }

    /// From its history view. `columns` start with a comma.
    pub fn of(vault: &Vault, satellite: &str, key: &str, columns: &str, hours_east: i32) -> Self {
        let sql = format!(
            "select {key}, dv_valid_from, dv_is_active{columns} \
             from vault.sat_{satellite}_history order by dv_version"
        );
        Self::read(vault, &sql, hours_east)
    }

    /// For an order that is no time: each stored row starts when it was loaded.
    pub fn as_loaded(
        vault: &Vault,
        satellite: &str,
        key: &str,
        columns: &str,
        order: &str,
    ) -> Self {
        let sql = format!(
            "select {key}, load_dts, 1 as is_active{columns} from vault.sat_{satellite} \
             where record_source <> 'SYSTEM' order by {order}, load_dts"
        );
        Self::read(vault, &sql, 0)
    }

    pub fn starts(&self) -> impl Iterator<Item = DateTime> {
        self.0.iter().map(|it| it.start)
    }

    pub fn first_start(&self, key: &str) -> Option<DateTime> {
        self.0.iter().filter(|it| it.key == key).map(|it| it.start).min()
    }

    pub fn at(&self, key: &str, time: DateTime) -> Option<&Version> {
        self.0.iter().rfind(|it| it.key == key && it.start <= time)
    }

    pub fn is_active(&self, key: &str, time: DateTime) -> bool {
        self.at(key, time).is_some_and(|it| it.is_active)
    }

    /// The first `count` values, or NULLs.
    pub fn values(&self, key: &str, time: DateTime, count: usize) -> Cells {
        self.at(key, time).map_or(vec![None; count], |it| it.values[..count].to_vec())
    }

    /// As [`History::values`], with the first version holding from the beginning of time.
    pub fn backdated(&self, key: &str, time: DateTime, count: usize) -> Cells {
        self.values(key, self.first_start(key).map_or(time, |first| first.max(time)), count)
    }

    /// The first value of each member of the set that held.
    pub fn members(&self, key: &str, time: DateTime) -> Cells {
        let start = self.at(key, time).map(|it| it.start);
        let members = self.0.iter().filter(|it| it.key == key && Some(it.start) == start);
        members.map(|it| it.values[0].clone()).collect()
    }
}
