//! An Integration Services package (format 8) that calls the procedures of a load's steps.

use vaultwright_model::Algorithm;

use super::procedures::{ARGUMENTS, argument, procedure_name};
use crate::dialect::Parameter;
use crate::load::Step;
use crate::writer::Writer;

const CONNECTION: &str = "Data Source=localhost;Initial Catalog=vault;Provider=MSOLEDBSQL.1;\
                          Integrated Security=SSPI;Auto Translate=False;";
/// The container of all steps but the first, so that one arrow can catch a failure in any.
const STEPS: &str = r"Package\steps";

struct Package<'w, 'a> {
    writer: &'w Writer<'a>,
}

/// A start that fails has begun no load, and must not abandon the one that another has running.
pub fn package(writer: &Writer<'_>, steps: &[Step<'_>]) -> String {
    let package = Package { writer };
    let inner = steps.iter().skip(1);
    let tasks: String = inner.clone().map(|it| package.task(STEPS, &it.name, &it.title)).collect();
    let arrows: String = inner
        .flat_map(|step| step.needs.iter().filter(|need| **need > 0).map(move |need| (*need, step)))
        .map(|(need, step)| package.arrow(STEPS, &steps[need].name, &step.name, ""))
        .collect();
    let container = package.executable(
        [
            "Package",
            "steps",
            "STOCK:SEQUENCE",
            "Each step starts once those that it needs have ended.",
        ],
        &(element("Executables", "", &tasks) + &element("PrecedenceConstraints", "", &arrows)),
    );
    let start = package.task("Package", &steps[0].name, &steps[0].title);
    let abandon = package.task("Package", "abandon", "Removes what a failed load has added.");
    let outer = package.arrow("Package", &steps[0].name, "steps", "")
        + &package.arrow("Package", "steps", "abandon", r#" DTS:Value="1""#);
    let connection = element(
        "ConnectionManager",
        &package.identity("Package.ConnectionManagers[Vault]", "Vault", "OLEDB"),
        &element(
            "ObjectData",
            "",
            &element("ConnectionManager", &format!(r#" DTS:ConnectionString="{CONNECTION}""#), ""),
        ),
    );
    let children = [
        "<DTS:Property DTS:Name=\"PackageFormatVersion\">8</DTS:Property>\n".into(),
        element("ConnectionManagers", "", &connection),
        element("Variables", "", &ARGUMENTS.map(|it| package.variable(it)).concat()),
        element("Executables", "", &[start, container, abandon].concat()),
        element("PrecedenceConstraints", "", &outer),
    ];
    let attributes = format!(
        r#" xmlns:DTS="www.microsoft.com/SqlServer/Dts"{} DTS:ExecutableType="Microsoft.Package" DTS:Description="{}" DTS:LocaleID="1033" DTS:PackageType="5" DTS:ProtectionLevel="0" DTS:VersionGUID="{}""#,
        package.identity("Package", "load", "Microsoft.Package"),
        escaped(&format!("Loads {}. Written by Vaultwright.", writer.plan.name)),
        package.guid("version")
    );
    let root = element("Executable", &attributes, &children.concat());
    format!("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n{root}")
}

fn escaped(text: &str) -> String {
    let letter = |letter: char| match letter {
        '&' | '<' | '>' | '"' => format!("&#{};", u32::from(letter)),
        '\u{FFFE}' | '\u{FFFF}' => " ".into(),
        _ if letter.is_control() => " ".into(),
        _ => letter.into(),
    };
    text.chars().map(letter).collect()
}

fn element(name: &str, attributes: &str, children: &str) -> String {
    if children.is_empty() {
        return format!("<DTS:{name}{attributes} />\n");
    }
    let children: String = children.lines().map(|line| format!("  {line}\n")).collect();
    format!("<DTS:{name}{attributes}>\n{children}</DTS:{name}>\n")
}

impl Package<'_, '_> {
    /// The same in every export of the model.
    fn guid(&self, path: &str) -> String {
        let text = format!("{}\n{path}", self.writer.plan.name);
        let hex = vaultwright_hash::digest(Algorithm::Md5, text.as_bytes()).hex(false);
        format!("{{{}}}", [0..8, 8..12, 12..16, 16..20, 20..32].map(|at| &hex[at]).join("-"))
    }

    fn identity(&self, path: &str, name: &str, kind: &str) -> String {
        let guid = self.guid(path);
        format!(
            r#" DTS:refId="{path}" DTS:CreationName="{kind}" DTS:DTSID="{guid}" DTS:ObjectName="{name}""#
        )
    }

    fn executable(&self, [parent, name, kind, title]: [&str; 4], children: &str) -> String {
        let attributes = format!(
            r#"{} DTS:ExecutableType="{kind}" DTS:Description="{}" DTS:LocaleID="-1""#,
            self.identity(&format!(r"{parent}\{name}"), name, kind),
            escaped(title)
        );
        element("Executable", &attributes, &(element("Variables", "", "") + children))
    }

    /// Empty text, which a procedure takes as no value.
    fn variable(&self, parameter: Parameter) -> String {
        let name = &argument(parameter)[1..];
        let attributes = format!(
            r#" DTS:CreationName="" DTS:DTSID="{}" DTS:Namespace="User" DTS:ObjectName="{name}""#,
            self.guid(name)
        );
        element(
            "Variable",
            &attributes,
            "<DTS:VariableValue DTS:DataType=\"8\" xml:space=\"preserve\"></DTS:VariableValue>",
        )
    }

    fn task(&self, parent: &str, name: &str, title: &str) -> String {
        let marks = ARGUMENTS.map(|it| format!("{} = ?", argument(it))).join(", ");
        let call = format!("EXEC {} {marks};", procedure_name(self.writer, name));
        // 130 is OLE DB's wide text.
        let binding = |(index, parameter): (usize, &Parameter)| {
            format!(
                "  <SQLTask:ParameterBinding SQLTask:ParameterName=\"{index}\" SQLTask:DtsVariableName=\"User::{}\" \
                 SQLTask:ParameterDirection=\"Input\" SQLTask:DataType=\"130\" SQLTask:ParameterSize=\"4000\" />\n",
                &argument(*parameter)[1..]
            )
        };
        let data = format!(
            "<SQLTask:SqlTaskData xmlns:SQLTask=\"www.microsoft.com/sqlserver/dts/tasks/sqltask\" \
             SQLTask:Connection=\"{}\" SQLTask:SqlStatementSource=\"{}\">\n{}</SQLTask:SqlTaskData>",
            self.guid("Package.ConnectionManagers[Vault]"),
            escaped(&call),
            ARGUMENTS.iter().enumerate().map(binding).collect::<String>()
        );
        self.executable(
            [parent, name, "Microsoft.ExecuteSQLTask", title],
            &element("ObjectData", "", &data),
        )
    }

    /// With no `outcome`, it is followed on success.
    fn arrow(&self, parent: &str, from: &str, to: &str, outcome: &str) -> String {
        let name = format!("{from} to {to}");
        let identity = self.identity(&format!("{parent}.PrecedenceConstraints[{name}]"), &name, "");
        let ends =
            format!(r#" DTS:From="{parent}\{from}" DTS:To="{parent}\{to}" DTS:LogicalAnd="True""#);
        element("PrecedenceConstraint", &[&identity, &ends, outcome].concat(), "")
    }
}
