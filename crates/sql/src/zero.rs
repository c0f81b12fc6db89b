//! The row that every hub, link and satellite has for the zero key.

use vaultwright_model::{DataType, Slot};
use vaultwright_plan::{Column, Role, Table};

use crate::query::{Select, not_exists};
use crate::satellite::Shape;
use crate::upkeep::SYSTEM;
use crate::writer::Writer;

/// The load date of the zero-key rows, before every load.
pub const ZERO_DATE: &str = "1900-01-01 00:00:00";

impl Shape<'_, '_> {
    /// What the zero key's row holds in a column that only satellites have.
    pub fn zero_value(&self, role: Role) -> Option<String> {
        match role {
            Role::System(Slot::Hashdiff) => Some(self.writer.digests.zero()),
            Role::System(Slot::IsActive | Slot::CurrentFlag) => {
                Some(self.writer.dialect.boolean(true).into())
            }
            Role::System(Slot::StartDate) => self.first_start(),
            Role::System(Slot::EndDate) => Some(self.open_end()),
            // So that a PIT's pointer at this row is an equality like any other.
            Role::Order(_) => Some(
                self.writer.zero_of(self.writer.value("t", self.table.column(role)?).data_type),
            ),
            _ => None,
        }
    }
}

impl Writer<'_> {
    pub fn zero_date(&self) -> String {
        self.zero_of(DataType::Timestamp)
    }

    fn zero_of(&self, data_type: DataType) -> String {
        let dialect = self.dialect;
        match data_type {
            DataType::Date => dialect.moment(&ZERO_DATE[..10], data_type),
            DataType::Timestamp | DataType::TimestampTz => dialect.moment(ZERO_DATE, data_type),
            DataType::Time => dialect.cast(&dialect.literal(&ZERO_DATE[11..]), data_type),
            DataType::Uuid => {
                dialect.cast(&dialect.literal("00000000-0000-0000-0000-000000000000"), data_type)
            }
            DataType::Binary => dialect.zero_bytes(1),
            DataType::Boolean => dialect.boolean(false).into(),
            DataType::Text(_) => dialect.literal("0"),
            _ => dialect.cast("0", data_type),
        }
    }

    pub fn zero_row(&self, table: &Table, fill: impl Fn(Role) -> Option<String>) -> String {
        self.dialect.insert(&self.name(table), &self.zero_select(table, fill).into())
    }

    /// The zero key's row, unless the table has it.
    pub fn zero_select(&self, table: &Table, fill: impl Fn(Role) -> Option<String>) -> Select {
        let date = self.zero_date();
        let value = |column: &Column| match column.role {
            Role::Key | Role::End(_) => Some(self.zero_key()),
            Role::System(Slot::LookupKey) => Some(self.digests.zero_identity()),
            Role::System(Slot::LoadDate | Slot::AppliedDate) => Some(date.clone()),
            Role::System(Slot::RecordSource) => Some(SYSTEM.into()),
            role => fill(role),
        };
        let values = table
            .columns
            .iter()
            .filter_map(|column| Some((self.dialect.quote(&column.name), value(column)?)));
        let is_zero = format!("{} = {}", self.at("t", table, Role::Key), self.zero_key());
        self.constants().columns(values).filter(not_exists(&self.aliased(table, "t"), &[is_zero]))
    }
}
