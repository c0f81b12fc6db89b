//! What SAS cannot keep.

use rustc_hash::FxHashSet;
use vaultwright_model::{DataType, Id, Recipe};
use vaultwright_plan::{ColumnType, Plan, Table};

use super::words::{NAME_LENGTH, is_plain};
use crate::Refusal;

/// A SAS number is a double.
const DIGITS: u8 = 15;
const LIBRARY_LENGTH: usize = 8;

pub fn refusals(plan: &Plan) -> Vec<Refusal> {
    let mut found = Vec::new();
    let mut said = FxHashSet::default();
    let mut refuse = |subject: Option<Id>, message: String| {
        if said.insert(message.clone()) {
            found.push(Refusal { subject, message });
        }
    };
    let settings = &plan.settings;
    if settings.recipe != Recipe::Portable {
        refuse(None, "SAS is given only the portable recipe.".into());
    }
    if settings.end_dating.far_start {
        refuse(None, "SAS has no dates before 1582. Turn `far_start` off.".into());
    }
    // The loads' own tables get a shortened name where they need one.
    let views = plan
        .satellites
        .iter()
        .filter(|it| !it.is_internal)
        .flat_map(|it| [&it.history, &it.current]);
    let of_stages = plan
        .stages
        .iter()
        .flat_map(|it| it.rejects.iter().chain(Some(&it.staged).filter(|_| it.query.is_none())));
    let public: FxHashSet<_> = plan
        .entity_tables()
        .map(|it| it.1)
        .chain(views)
        .chain(of_stages)
        .map(|it| &it.object)
        .collect();
    for (subject, table) in plan.objects() {
        let (library, name) = (&table.object.schema, &table.object.name);
        if !is_plain(library)
            || library.len() > LIBRARY_LENGTH
            || library.eq_ignore_ascii_case("work")
        {
            refuse(
                subject,
                format!(
                    "{library} cannot be a SAS library: use up to {LIBRARY_LENGTH} letters, digits and _, and not WORK. Set its `schema`."
                ),
            );
        }
        if let Some(database) = &table.object.database {
            refuse(
                subject,
                format!(
                    "SAS finds a table by its library alone. Leave out the database {database}."
                ),
            );
        }
        if !is_plain(name) || (name.len() > NAME_LENGTH && public.contains(&table.object)) {
            refuse(
                subject,
                format!(
                    "{name} cannot be a SAS table: use up to {NAME_LENGTH} letters, digits and _."
                ),
            );
        }
        of_columns(table).for_each(|message| refuse(subject, message));
    }
    for stage in plan.stages.iter().filter(|stage| stage.is_used) {
        for column in stage.columns.iter().filter(|column| column.is_used) {
            of_type(&column.name, column.data_type)
                .into_iter()
                .for_each(|it| refuse(Some(stage.owner), it));
        }
        of_columns(&stage.staged).for_each(|message| refuse(Some(stage.owner), message));
    }
    found
}

fn of_columns(table: &Table) -> impl Iterator<Item = String> {
    let mut names = FxHashSet::default();
    table.columns.iter().filter_map(move |column| {
        let name = &column.name;
        let is_automatic = name.len() > 2 && name.starts_with('_') && name.ends_with('_');
        match column.column_type {
            _ if name.len() > NAME_LENGTH && !name.starts_with("dv_") => {
                Some(format!("{name} is longer than the {NAME_LENGTH} bytes of a SAS name."))
            }
            _ if is_automatic || name.trim_matches(' ') != name || name == "*" => {
                Some(format!("SAS cannot name a column `{name}`."))
            }
            _ if !names.insert(name.to_uppercase()) => {
                Some(format!("SAS ignores letter case, so {} has {name} twice.", table.object.name))
            }
            // A staged column that no load reads may be of any type.
            ColumnType::Data(data_type)
                if !matches!(column.role, vaultwright_plan::Role::Source(_)) =>
            {
                of_type(name, data_type)
            }
            _ => None,
        }
    })
}

fn of_type(name: &str, data_type: DataType) -> Option<String> {
    match data_type {
        DataType::Decimal { precision, .. } if precision > DIGITS => Some(format!(
            "{name} is {data_type}, but a SAS number holds {DIGITS} digits exactly. Narrow it, or make it text."
        )),
        DataType::Binary => Some(format!(
            "{name} is binary, but SAS drops a value's last bytes if they are spaces. Stage it as hex text."
        )),
        _ => None,
    }
}
