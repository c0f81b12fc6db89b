//! SQL's three truth values in SAS's two. In SAS a missing value equals another and is less than any
//! number, so each comparison also says that its operands are there.

use super::tree::{Expr, Unsupported};
use super::words::literal;
use crate::query::wrapped;

pub const NEVER: &str = "0 = 1";
const ALWAYS: &str = "1 = 1";

/// What writes values: PROC SQL or a DATA step.
pub trait Values {
    fn value(&mut self, value: &Expr) -> Result<String, Unsupported>;

    /// What holds when the conditions are all true.
    fn all(&mut self, conditions: &[Expr]) -> Result<String, Unsupported> {
        let parts =
            conditions.iter().map(|it| self.condition(it, true)).collect::<Result<_, _>>()?;
        Ok(joined(parts, true))
    }

    /// What holds when the condition has that truth value, so never when it is unknown.
    fn condition(&mut self, condition: &Expr, truth: bool) -> Result<String, Unsupported> {
        let not = if truth { "" } else { "not " };
        Ok(match condition.called() {
            ("not", [inner]) => self.condition(inner, !truth)?,
            (name @ ("and" | "or"), parts) => {
                let parts =
                    parts.iter().map(|it| self.condition(it, truth)).collect::<Result<_, _>>()?;
                joined(parts, (name == "and") == truth)
            }
            ("is_null", [value]) => format!("{not}missing({})", self.value(value)?),
            ("same", [left, right]) => {
                format!(
                    "{} {} {}",
                    self.value(left)?,
                    if truth { "=" } else { "ne" },
                    self.value(right)?
                )
            }
            (name @ ("=" | "<>"), [value, Expr::Text(empty)]) if empty.is_empty() => {
                match ((name == "=") == truth, value.kind().may_be_null()) {
                    (true, true) => NEVER.into(),
                    (true, false) => format!("missing({})", self.value(value)?),
                    (false, _) => format!("not missing({})", self.value(value)?),
                }
            }
            ("in", [value, choices @ ..]) => {
                let choice = |choice: &Expr| match choice {
                    Expr::Text(text) => Ok(literal(text)),
                    other => Err(format!("{other:?} in a list")),
                };
                let choices: Vec<String> = choices.iter().map(choice).collect::<Result<_, _>>()?;
                let text = self.value(value)?;
                format!("{text} {not}in ({}) and not missing({text})", choices.join(", "))
            }
            (operator, [left, right]) if condition.is_condition() => {
                let opposites =
                    [("=", "ne"), ("ne", "="), ("<", ">="), (">=", "<"), (">", "<="), ("<=", ">")];
                let operator = if operator == "<>" { "ne" } else { operator };
                let opposite = opposites.iter().find(|it| it.0 == operator).map(|it| it.1);
                let operator = opposite.filter(|_| !truth).unwrap_or(operator);
                let operands =
                    [(self.value(left)?, left.kind()), (self.value(right)?, right.kind())];
                let mut unsure: Vec<&String> =
                    operands.iter().filter(|it| it.1.may_be_null()).map(|it| &it.0).collect();
                if operator == "=" {
                    // What equals a value is there itself.
                    unsure.pop();
                }
                let compared = format!("{} {operator} {}", operands[0].0, operands[1].0);
                let there = unsure.into_iter().map(|text| format!("not missing({text})"));
                joined([compared].into_iter().chain(there).collect(), true)
            }
            _ if matches!(condition, Expr::Exists(_)) => format!("{not}{}", self.value(condition)?),
            _ => return Err(format!("the condition {condition:?}")),
        })
    }

    /// Arithmetic and functions of numbers, which PROC SQL and a DATA step write alike.
    fn calculated(&mut self, name: &str, arguments: &[Expr]) -> Result<String, Unsupported> {
        if let ("constant", [Expr::Text(text), Expr::Text(suffix)]) = (name, arguments) {
            return Ok(literal(text) + suffix);
        }
        let arguments: Vec<String> =
            arguments.iter().map(|it| self.value(it)).collect::<Result<_, _>>()?;
        match (name, &arguments[..]) {
            ("+" | "-" | "*" | "/", [left, right]) => Ok(format!("({left} {name} {right})")),
            ("length", [text]) => Ok(format!("klength({text})")),
            (
                "abs" | "floor" | "round" | "datetime" | "tzoneoff" | "tzones2u" | "lengthn"
                | "upcase",
                _,
            ) => Ok(format!("{name}({})", arguments.join(", "))),
            _ => Err(format!("the function {name}")),
        }
    }
}

fn joined(mut parts: Vec<String>, needs_all: bool) -> String {
    let (neutral, deciding) = if needs_all { (ALWAYS, NEVER) } else { (NEVER, ALWAYS) };
    parts.retain(|part| part != neutral);
    match &parts[..] {
        _ if parts.iter().any(|part| part == deciding) => deciding.into(),
        [] => neutral.into(),
        [only] => only.clone(),
        _ if needs_all => wrapped(&parts, " and "),
        _ => format!("({})", wrapped(&parts, " or ")),
    }
}
