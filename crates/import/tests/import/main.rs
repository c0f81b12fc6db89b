mod ddl;
mod engines;
mod flat;
mod formats;
mod fuzz;
mod reimport;
mod roles;
mod suggestions;

use std::sync::Arc;

use vaultwright_import::{Choices, File, Import, Proposal, ReadError, merge, read, suggest};
use vaultwright_model::{End, Kind, LinkKind, Model, Name, Satellite, Severity, Table};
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

/// A line for each hub, link and reference table. A `*` marks a driving end, braces hold child keys,
/// and its satellites follow a colon.
fn sketch(model: &Model) -> Vec<String> {
    fn joined<'a>(names: impl Iterator<Item = &'a Name>, open: &str, close: &str) -> String {
        let names: Vec<&str> = names.map(Name::as_str).collect();
        if names.is_empty() { String::new() } else { format!("{open}{}{close}", names.join(" ")) }
    }
    let satellites = |kind, name| {
        let own = model.satellites.iter().filter(|it| it.parent() == Some((kind, name)));
        let describe = |it: &Arc<Satellite>| match it.kind.has_attributes() {
            true => {
                let members = joined(it.child_key.iter().map(|it| &it.name), "{", "}");
                let attributes = joined(it.attributes.iter().map(|it| &it.name), "(", ")");
                format!("{}{members}{attributes}", it.name).into()
            }
            false => format!("{:?}", it.kind).into(),
        };
        joined(own.map(describe).collect::<Vec<Name>>().iter(), ": ", "")
    };
    let hubs = model.hubs.iter().map(|hub| {
        let key = joined(hub.key.iter().map(|it| &it.name), "[", "]");
        format!("hub {}{key}{}", hub.name, satellites(Kind::Hub, &hub.name))
    });
    let links = model.links.iter().map(|link| {
        let end =
            |end: &End| format!("{}{}", if end.driving { "*" } else { "" }, end.role_name()).into();
        format!(
            "{} {}{}{}{}{}",
            if link.kind == LinkKind::Transactional { "events" } else { "link" },
            link.name,
            joined(link.ends.iter().map(end).collect::<Vec<Name>>().iter(), "<", ">"),
            joined(link.child_key.iter().map(|it| &it.name), "{", "}"),
            joined(link.attributes.iter().map(|it| &it.name), "(", ")"),
            satellites(Kind::Link, &link.name)
        )
    });
    hubs.chain(links)
        .chain(model.references.iter().map(|it| format!("codes {}", it.name)))
        .collect()
}
