//! SQL Server's stored procedures: the whole load, and each of its steps.

use vaultwright_model::Target;
use vaultwright_plan::{Object, Plan};

use super::{SqlServer, ssis};
use crate::Script;
use crate::dialect::Parameter;
use crate::load::Step;
use crate::query::exists;
use crate::script::{Block, Text};
use crate::writer::Writer;

pub fn argument(parameter: Parameter) -> &'static str {
    match parameter {
        Parameter::LoadId => "@LoadProcess",
        Parameter::LoadDate => "@LoadDate",
        Parameter::AllowMassDelete => "@AllowMassDelete",
    }
}

/// In the order in which a caller gives them.
pub const ARGUMENTS: [Parameter; 3] =
    [Parameter::LoadId, Parameter::LoadDate, Parameter::AllowMassDelete];

pub fn procedure_name(writer: &Writer<'_>, name: &str) -> String {
    let name = format!("usp_{name}").into();
    writer.dialect.object(&Object { name, ..writer.plan.log.object.clone() })
}

/// `procedures.sql`, and the package that calls them.
pub fn procedure_scripts(plan: &Plan) -> [Script; 2] {
    let mut writer = Writer::new(plan, Target::SqlServer);
    writer.dialect = &SqlServer { has_arguments: true };
    let purpose = "creates a procedure for the whole load, and one for each of its steps.";
    let mut out = Text::new(&writer, purpose).finish();
    out += "\nSET ANSI_NULLS, QUOTED_IDENTIFIER ON;\nGO\n";

    let whole = writer.whole_load(|_| true);
    out += &procedure(&writer, "load", "The whole load, all or nothing.", |text| {
        text.load_all(&whole)
    });

    writer.shares_work = true;
    let mut steps = writer.whole_load(|_| true);
    steps.iter_mut().skip(1).for_each(|step| check_caller(&writer, step));
    let clear = writer.drop_shared(&steps);
    for (index, step) in steps.iter().enumerate() {
        let title = format!("{}. One step of a load.", step.title);
        out += &procedure(&writer, &step.name, &title, |text| text.step(&steps, index, &clear));
    }
    let package = ssis::package(&writer, &steps);

    writer.shares_work = false;
    let title = "Removes a load whose steps did not all run.";
    out += &procedure(&writer, "abandon", title, |text| text.abandon(&clear));
    [
        Script { name: "procedures.sql".into(), text: out },
        Script { name: "load.dtsx".into(), text: package },
    ]
}

fn procedure<'a>(
    writer: &Writer<'a>,
    name: &str,
    title: &str,
    body: impl FnOnce(&mut Text<'_, 'a>),
) -> String {
    let mut head = Text::bare(writer);
    head.heading(title);
    let arguments = ARGUMENTS.map(|it| format!("  {} nvarchar(4000) = NULL", argument(it)));
    let mut text = Text::bare(writer);
    // A procedure keeps the ANSI_NULLS that it was made with.
    text.plain(
        writer.dialect.preamble(&[]).iter().map(|it| it.replace("ANSI_NULLS, ", "")).collect(),
    );
    body(&mut text);
    format!(
        "{}CREATE OR ALTER PROCEDURE {}\n{}\nAS\nBEGIN\n{}\nEND;\nGO\n",
        head.finish(),
        procedure_name(writer, name),
        arguments.join(",\n"),
        text.finish()
    )
}

fn check_caller(writer: &Writer<'_>, step: &mut Step<'_>) {
    let other = format!("r.load_id <> {}", writer.dialect.parameter(Parameter::LoadId));
    let mut block = Block::default();
    block.guard(
        "A step belongs to the load that its caller started.",
        exists(&writer.run().aliased("r"), &[other]),
        "The load that is running was started with another @LoadProcess.".into(),
    );
    step.block.0.splice(..0, block.0);
}
