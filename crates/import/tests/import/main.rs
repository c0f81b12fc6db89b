mod ddl;
mod engines;
mod formats;
mod fuzz;
mod reimport;
mod suggestions;

use vaultwright_import::{Choices, File, Import, Proposal, ReadError, merge, read, suggest};
use vaultwright_model::{Model, Severity, Table};
use vaultwright_plan::Plan;

fn try_import(files: &[(&str, &str)]) -> Result<Import, ReadError> {
    let file =
        |(name, text): &(&str, &str)| File { name: (*name).into(), bytes: text.as_bytes().into() };
    read(&files.iter().map(file).collect::<Vec<_>>(), None)
}

fn import(sql: &str) -> Import {
    try_import(&[("shop.sql", sql)]).unwrap()
}

fn model_of(import: &Import) -> Model {
    merge(&Model::named("Test"), import).model
}

fn all_tables(model: &Model) -> Choices {
    Choices::for_tables(model.tables().map(|(source, table)| source.full_name(table)))
}

fn errors(model: &Model) -> Vec<String> {
    let findings = vaultwright_rules::check(model, &Plan::of(model));
    findings.into_iter().filter(|it| it.severity == Severity::Error).map(|it| it.message).collect()
}

/// The suggestion for all tables, which must have no error.
fn proposal_for(import: &Import) -> Proposal {
    let model = model_of(import);
    let proposal = suggest(&model, &all_tables(&model));
    assert_eq!(errors(&proposal.model), [""; 0]);
    proposal
}

/// A line for each table: its columns, then its primary, unique and foreign keys.
fn outline(import: &Import) -> Vec<String> {
    let line = |table: &Table| {
        let columns: Vec<String> =
            table.columns.iter().map(|it| format!("{} {}", it.name, it.data_type)).collect();
        let mut line = format!("{}({})", table.name, columns.join(", "));
        line.extend(
            (!table.primary_key.is_empty()).then(|| format!(" pk {}", table.primary_key.join("+"))),
        );
        line.extend(table.unique_keys.iter().map(|key| format!(" unique {}", key.join("+"))));
        line.extend(
            table
                .foreign_keys
                .iter()
                .map(|key| format!(" {}>{}", key.columns.join("+"), key.references)),
        );
        line
    };
    import.tables().map(line).collect()
}

fn notes(import: &Import) -> Vec<String> {
    import.notes.iter().map(|note| format!("{}: {}", note.line, note.text)).collect()
}
