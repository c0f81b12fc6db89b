//! How SAS changes a table that is already there. Each statement is a whole step.

use vaultwright_plan::Object;

use super::words::{self, column, member_name, shortened, variable};
use crate::dialect::Dialect;
use crate::dialect::alter::Alter;
use crate::query::exists;

pub struct Sas;

/// SAS's list of the columns in all libraries, and what is read of it.
pub const COLUMNS: (&str, [&str; 3]) = ("dictionary.columns", ["libname", "memname", "name"]);

fn bare(quoted: &str) -> String {
    super::parse::name(quoted).expect("the dialect wrote the name")
}

fn in_proc_sql(table: &str, change: &str) -> String {
    let name = bare(table);
    let (library, name) = name.split_once('.').expect("a table has a library");
    format!("proc sql dquote=ansi;\n  alter table {library}.{} {change};\nquit", member_name(name))
}

fn in_library(object: &Object, options: &str, statements: &str) -> String {
    format!("proc datasets library={} nolist{options};\n  {statements};\nquit", object.schema)
}

impl Alter for Sas {
    fn rename_table(&self, _: &dyn Dialect, table: &Object, name: &str) -> String {
        in_library(
            table,
            "",
            &format!("change {} = {}", member_name(&table.name), member_name(name)),
        )
    }

    fn rename_column(&self, _: &dyn Dialect, table: &Object, from: &str, to: &str) -> String {
        let (name, from, to) = (member_name(&table.name), variable(from), variable(to));
        in_library(table, "", &format!("modify {name};\n  rename {from} = {to}"))
    }

    fn add_column(&self, table: &str, name: &str, column_type: &str) -> String {
        in_proc_sql(table, &format!("add {} {column_type}", column(&bare(name))))
    }

    fn widen(&self, table: &str, name: &str, column_type: &str, _is_required: bool) -> String {
        in_proc_sql(table, &format!("modify {} {column_type}", column(&bare(name))))
    }

    fn drop_column(&self, table: &str, name: &str) -> String {
        in_proc_sql(table, &format!("drop {}", column(&bare(name))))
    }

    fn drop_table(&self, _: &dyn Dialect, table: &Object) -> String {
        in_library(table, " nowarn", &format!("delete {}", member_name(&table.name)))
    }

    /// With the views that it stands on.
    fn drop_view(&self, _: &dyn Dialect, view: &Object) -> String {
        let names = format!("delete {} {}_:", member_name(&view.name), words::view_stem(view));
        in_library(view, " nowarn memtype=view", &names)
    }

    fn is_there(&self, dialect: &dyn Dialect, table: &Object, name: Option<&str>) -> String {
        let names = [
            ("c.libname", Some(table.schema.to_string())),
            ("c.memname", Some(member_name(&table.name))),
            ("upcase(c.name)", name.map(shortened)),
        ];
        let is_named = |(field, name): (&str, Option<String>)| {
            Some(format!("{field} = {}", dialect.literal(&name?.to_uppercase())))
        };
        let conditions: Vec<String> = names.into_iter().filter_map(is_named).collect();
        exists(&format!("{} c", COLUMNS.0), &conditions)
    }
}
