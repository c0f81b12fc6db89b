//! Text for files that dbt reads as templates. The model's names reach them through here alone.

use std::fmt::Write;
use std::sync::Arc;

use vaultwright_model::Model;
use vaultwright_plan::{Object, Plan};

use super::properties::Sources;
use crate::Refusal;
use crate::dialect::Dialect;

// SQL is written with these stand-ins, which become Jinja once all else is escaped.
const VAULT_SCHEMA: &str = "vw7c3e_vault";
const BUSINESS_SCHEMA: &str = "vw7c3e_business";
const MART_SCHEMA: &str = "vw7c3e_mart";
const SOURCE_SCHEMA: &str = "vw7c3e_source";

/// A template that renders as just this text.
pub fn escaped(text: &str) -> String {
    let mut pieces = text.split('{').peekable();
    let mut out = String::from(pieces.next().unwrap_or_default());
    while let Some(piece) = pieces.next() {
        let opens = piece.starts_with(['%', '#']) || (piece.is_empty() && pieces.peek().is_some());
        out.extend([if opens { "{{ '{' }}" } else { "{" }, piece]);
    }
    out
}

/// A string that Jinja and YAML both read as this text.
pub fn string(text: &str) -> String {
    let mut out = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => out.extend(['\\', letter]),
            '\n' => out.push_str("\\n"),
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                write!(out, "\\u{:04x}", u32::from(letter)).expect("a string takes any text");
            }
            _ => out.push(letter),
        }
    }
    out + "\""
}

/// A value of a property file, which dbt reads as YAML and then as a template.
pub fn property(text: &str) -> String {
    string(&escaped(text))
}

pub fn needs_quotes(dialect: &dyn Dialect, name: &str) -> bool {
    dialect.quote(name) != name
}

/// Some versions of dbt escape a quotation mark within a relation's name, and some do not.
pub fn unquotable_names(plan: &Plan) -> Result<(), Vec<Refusal>> {
    let mut refusals = Vec::new();
    for (subject, table) in plan.objects() {
        let Object { database, schema, name } = &table.object;
        let mut names = database.iter().chain([schema, name]);
        refusals.extend(names.find(|it| it.contains(['"', '`', ']', '\\'])).map(|name| Refusal {
            subject,
            message: format!("dbt cannot quote the name {name}. Leave out its quotation marks, brackets and backslashes."),
        }));
    }
    if refusals.is_empty() { Ok(()) } else { Err(refusals) }
}

/// The model's plan, with stand-ins for the vault's schemas, which are the dbt target's to choose.
pub fn plan_in_any_schema(model: &Model) -> Plan {
    let mut model = model.clone();
    let naming = &mut Arc::make_mut(&mut model.settings).naming;
    let has_two = naming.schema_name(true) != naming.schema_name(false);
    naming.mart_schema = match naming.mart_schema_name() {
        same if same == naming.schema_name(true) => None,
        same if same == naming.schema_name(false) => Some(VAULT_SCHEMA.into()),
        _ => Some(MART_SCHEMA.into()),
    };
    naming.schema = Some(VAULT_SCHEMA.into());
    naming.business_schema = has_two.then(|| BUSINESS_SCHEMA.into());
    Plan::of(&model)
}

/// The name by which the project's macros know its schema, unless that is the vault's.
pub fn custom_schema(object: &Object) -> Option<&'static str> {
    match object.schema.as_str() {
        BUSINESS_SCHEMA => Some("business_vault"),
        MART_SCHEMA => Some("vault_marts"),
        _ => None,
    }
}

/// Turns SQL into a template that finds the vault and the staged tables through dbt.
pub struct Templates {
    /// What stands before and after a stage's number in the name of its stand-in.
    around: (String, String),
    sources: Vec<String>,
}

impl Templates {
    /// Gives the plan's staged tables their stand-ins.
    pub fn new(plan: &mut Plan, dialect: &dyn Dialect, sources: &Sources) -> Self {
        let stand_in = |number: usize| Object {
            database: None,
            schema: SOURCE_SCHEMA.into(),
            name: format!("t{number}t").into(),
        };
        for (index, stage) in plan.stages.iter_mut().enumerate() {
            stage.staged.object = stand_in(index);
        }
        let sample = dialect.object(&stand_in(0));
        let (before, after) = sample.split_once('0').expect("a name keeps its digits");
        let sources = (0..plan.stages.len()).map(|stage| sources.call(stage)).collect();
        Self { around: (before.into(), after.into()), sources }
    }

    pub fn of(&self, sql: &str) -> String {
        let text = escaped(sql);
        let mut pieces = text.split(&self.around.0);
        let mut out = String::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let found = piece.split_once(&self.around.1).and_then(|(number, rest)| {
                Some([self.sources.get(number.parse::<usize>().ok()?)?.as_str(), rest])
            });
            out.extend(found.unwrap_or([&self.around.0, piece]));
        }
        // DuckDB's check of schema names is all that still has the sources' stand-in.
        out.replace(SOURCE_SCHEMA, "dbt_sources")
            .replace(VAULT_SCHEMA, "{{ vault_schema() }}")
            .replace(BUSINESS_SCHEMA, "{{ business_schema() }}")
            .replace(MART_SCHEMA, "{{ mart_schema() }}")
    }
}
