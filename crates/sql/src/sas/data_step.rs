//! Expressions as the statements of a DATA step, with a stated length for every variable.

use super::condition::{NEVER, Values};
use super::tree::{Expr, Kind, LONGEST, Unsupported, growth};
use super::words::{declared, literal, missing, variable};
use crate::query::{hanging, wrapped};

#[derive(Default)]
pub struct DataStep {
    pub lengths: Vec<String>,
    pub lines: Vec<String>,
    /// Values already worked out on every path to here, and the variables that hold them.
    known: Vec<(Expr, String)>,
}

/// Ends the step, and makes the program stop before it next writes to the vault.
pub fn fail_if(condition: &str, message: &str) -> String {
    let message = literal(&format!("ERROR: {message}"));
    format!(
        "if {condition} then do;\n  putlog {message};\n  call symputx('dv_stop', 1, 'G');\n  stop;\nend;"
    )
}

const TOO_LONG: &str = "The text for a digest or a computed column would pass 32,767 bytes.";

impl DataStep {
    pub fn declare(&mut self, name: &str, kind: Kind) {
        self.lengths.push(declared(name, kind));
    }

    fn set(&mut self, target: &str, value: &str) {
        self.lines.push(format!("{target} = {value};"));
    }

    /// Sets the target to `value`, or to missing if any of `inputs` is.
    fn set_unless_missing(&mut self, target: &str, inputs: &[String], value: &str) {
        if inputs.is_empty() {
            return self.set(target, value);
        }
        let absent: Vec<String> = inputs.iter().map(|input| format!("missing({input})")).collect();
        self.lines.push(format!("if {} then call missing({target});", wrapped(&absent, " or ")));
        self.lines.push(format!("else {target} = {value};"));
    }

    /// The statements that `write` adds, as one.
    fn branch(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<(), Unsupported>,
    ) -> Result<String, Unsupported> {
        let (before, known) = (self.lines.len(), self.known.len());
        write(self)?;
        self.known.truncate(known);
        Ok(match &self.lines.split_off(before)[..] {
            [only] if !only.starts_with("if ") => only.clone(),
            lines => format!("do;\n  {}\nend;", hanging(&lines.join("\n"))),
        })
    }

    /// Its value, and the same again if a blank would stand for NULL.
    fn input(&mut self, value: &Expr) -> Result<(String, Vec<String>), Unsupported> {
        let text = self.value(value)?;
        Ok((text.clone(), value.kind().may_be_null().then_some(text).into_iter().collect()))
    }

    /// The target must be as long as the value's kind says.
    pub fn assign(&mut self, target: &str, value: &Expr) -> Result<(), Unsupported> {
        use Expr::{Number, Text};
        if let Some((_, holder)) = self.known.iter().find(|(known, _)| known == value) {
            self.lines.push(format!("{target} = {holder};"));
            return Ok(());
        }
        match value.called() {
            _ if matches!(value, Expr::Null(_)) => {
                self.lines.push(format!("call missing({target});"))
            }
            ("case", [last]) => self.assign(target, last)?,
            ("case", [condition, first, rest @ ..]) => {
                let (condition, rest) =
                    (self.condition(condition, true)?, Expr::Call("case".into(), rest.into()));
                if condition == NEVER {
                    return self.assign(target, &rest);
                }
                let first = self.branch(|step| step.assign(target, first))?;
                let rest = self.branch(|step| step.assign(target, &rest))?;
                self.lines.extend([format!("if {condition} then {first}"), format!("else {rest}")]);
            }
            ("coalesce", [first, rest @ ..]) => {
                self.assign(target, first)?;
                if first.kind().may_be_null() && !rest.is_empty() && rest != [Text(String::new())] {
                    let rest = self.branch(|step| {
                        step.assign(target, &Expr::Call("coalesce".into(), rest.into()))
                    })?;
                    self.lines.push(format!("if missing({target}) then {rest}"));
                }
            }
            ("nullif", [of, other]) => {
                self.assign(target, of)?;
                if *other != Text(String::new()) {
                    let other = self.value(other)?;
                    self.lines.push(format!("if {target} = {other} then call missing({target});"));
                }
            }
            ("||", parts) => self.concatenate(target, parts)?,
            ("replace", arguments) => self.replace(target, arguments)?,
            (name @ ("trim" | "rtrim" | "lower" | "translate" | "substr"), [of, rest @ ..]) => {
                self.assign(target, of)?;
                self.alter(target, name, rest)?;
            }
            ("fitted", [of, Text(message), Number(length)]) => {
                let of = self.value(of)?;
                self.lines.push(fail_if(&format!("lengthn({of}) > {length}"), message));
                self.set(target, &of);
            }
            ("formatted", [of, Text(format), _]) => {
                let (of, unsure) = self.input(of)?;
                self.set_unless_missing(target, &unsure, &format!("strip(put({of}, {format}))"));
            }
            ("digest", [of, Text(method), Number(digits)]) => {
                let (of, unsure) = self.input(of)?;
                let digest = match method.as_str() {
                    "sha1" => format!("upcase(hashing('sha1', trimn({of})))"),
                    _ => format!("put({method}(trimn({of})), $hex{digits}.)"),
                };
                self.set_unless_missing(target, &unsure, &digest);
            }
            // 24 bits, so that the sum over a batch is exact.
            ("checksum", [of]) => {
                let (of, _) = self.input(of)?;
                self.set(target, &format!("input(put(md5(trimn({of})), $hex6.), hex6.)"));
            }
            ("matches", [of, Text(pattern)]) => {
                let (of, unsure) = self.input(of)?;
                let pattern = literal(&format!("/\\A(?:{})\\z/", pattern.replace('/', "\\/")));
                self.set_unless_missing(
                    target,
                    &unsure,
                    &format!("(prxmatch({pattern}, trimn({of})) > 0)"),
                );
            }
            ("number", [of]) => {
                let of = self.value(of)?;
                self.set(target, &format!("input({of}, ?? 32.)"));
                let is_inexact =
                    format!("abs({target}) >= 1e15 or (missing({target}) and not missing({of}))");
                self.lines.push(fail_if(
                    &is_inexact,
                    "A number has more than the 15 digits that SAS holds exactly.",
                ));
            }
            ("point_in_time", [of, Number(has_time)]) => {
                let of = self.value(of)?;
                self.set(target, &point_in_time(&of, has_time == "1"));
            }
            ("passed_time", [of]) => {
                let of = self.value(of)?;
                self.set(target, &point_in_time(&of, true));
                let shape = r"'/\A\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d{1,6})?\z/'";
                let is_wrong = format!("missing({target}) or prxmatch({shape}, trimn({of})) = 0");
                self.lines
                    .push(fail_if(&is_wrong, "Pass the load date in UTC, as 2030-01-31 02:00:00."));
            }
            ("parameter", [Text(name), _]) => {
                self.lines.push(format!("if symexist('{name}') then {target} = symget('{name}');"));
                self.lines.push(format!("else call missing({target});"));
            }
            _ => {
                let value = self.value(value)?;
                self.set(target, &value);
            }
        }
        Ok(())
    }

    fn alter(&mut self, text: &str, function: &str, arguments: &[Expr]) -> Result<(), Unsupported> {
        let arguments: Vec<String> =
            arguments.iter().map(|it| self.value(it)).collect::<Result<_, _>>()?;
        match (function, &arguments[..]) {
            ("trim", []) => self.set(text, &format!("strip({text})")),
            ("lower", []) => self.set(text, &format!("lowcase({text})")),
            ("translate", [from, to]) => {
                self.set(text, &format!("translate({text}, {to}, {from})"))
            }
            ("rtrim", [characters]) => {
                self.set(
                    text,
                    &format!("substrn({text}, 1, findc(trimn({text}), {characters}, 'kb'))"),
                );
            }
            ("substr", [start, length @ ..]) => {
                let rest = format!("klength({text}) - {start} + 1");
                let length =
                    length.first().map_or(rest.clone(), |length| format!("min({length}, {rest})"));
                self.lines.push(format!("if {length} < 1 then call missing({text});"));
                self.lines.push(format!("else {text} = ksubstr({text}, {start}, {length});"));
            }
            _ => return Err(format!("the function {function}")),
        }
        Ok(())
    }

    fn replace(&mut self, target: &str, arguments: &[Expr]) -> Result<(), Unsupported> {
        let (inner, pairs) = Expr::replacements(arguments);
        let may_overflow =
            inner.kind().length.unwrap_or(1).saturating_mul(growth(&pairs)) > LONGEST;
        self.assign(target, inner)?;
        for (old, new) in pairs {
            let (longer_by, old) = (new.len().saturating_sub(old.len()), literal(old));
            if may_overflow && longer_by > 0 {
                let length =
                    format!("lengthn({target}) + {longer_by} * count(trimn({target}), {old})");
                self.lines.push(fail_if(&format!("{length} > {LONGEST}"), TOO_LONG));
            }
            let new = if new.is_empty() { "trimn(' ')".into() } else { literal(new) };
            self.set(target, &format!("transtrn(trimn({target}), {old}, {new})"));
        }
        Ok(())
    }

    fn concatenate(&mut self, target: &str, parts: &[Expr]) -> Result<(), Unsupported> {
        fn flatten<'e>(parts: &'e [Expr], flat: &mut Vec<&'e Expr>) {
            for part in parts {
                match part.called() {
                    ("||", within) => flatten(within, flat),
                    _ => flat.push(part),
                }
            }
        }
        let mut flat = Vec::new();
        flatten(parts, &mut flat);
        let (mut texts, mut unsure, mut lengths, mut fixed) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for part in &flat {
            // A literal keeps its blanks, and SAS has no empty one.
            if let Expr::Text(text) = part {
                texts.extend((!text.is_empty()).then(|| literal(text)));
                fixed += text.len();
                continue;
            }
            let (text, may_be_null) = self.input(part)?;
            texts.push(format!("trimn({text})"));
            lengths.push(format!("lengthn({text})"));
            unsure.extend(may_be_null);
        }
        if flat.iter().filter_map(|part| part.kind().length).sum::<u32>() > LONGEST {
            lengths.push(fixed.to_string());
            self.lines
                .push(fail_if(&format!("{} > {LONGEST}", wrapped(&lengths, " + ")), TOO_LONG));
        }
        let lines: Vec<String> = texts.chunks(4).map(|chunk| chunk.join(" || ")).collect();
        self.set_unless_missing(
            target,
            &unsure,
            &if lines.is_empty() { literal("") } else { lines.join("\n  || ") },
        );
        Ok(())
    }
}

/// From ISO text. Missing if there is no such day.
fn point_in_time(iso: &str, has_time: bool) -> String {
    let day = format!("input(substrn({iso}, 1, 10), ?? yymmdd10.)");
    if has_time { format!("{day} * 86400 + input(substrn({iso}, 12), ?? time32.)") } else { day }
}

impl Values for DataStep {
    fn value(&mut self, value: &Expr) -> Result<String, Unsupported> {
        match value {
            Expr::Null(kind) => Ok(missing(*kind).into()),
            Expr::Number(digits) => Ok(digits.clone()),
            Expr::Text(text) => Ok(literal(text)),
            Expr::Column { name, .. } => Ok(variable(name)),
            Expr::Call(name, arguments) => {
                let stands_alone = value.kind().length.is_some()
                    || matches!(
                        name.as_str(),
                        "case"
                            | "coalesce"
                            | "nullif"
                            | "matches"
                            | "number"
                            | "point_in_time"
                            | "passed_time"
                    );
                if !stands_alone {
                    return self.calculated(name, arguments);
                }
                if let Some((_, holder)) = self.known.iter().rev().find(|(known, _)| known == value)
                {
                    return Ok(holder.clone());
                }
                if value.kind().length.is_some() && !is_written(name) {
                    return Err(format!("the function {name}"));
                }
                let holder = format!("dv_part_{}", self.lengths.len() + 1);
                self.declare(&holder, value.kind());
                self.assign(&holder, value)?;
                self.known.push((value.clone(), holder.clone()));
                Ok(holder)
            }
            _ => Err("a subquery within text that is worked out".into()),
        }
    }
}

/// Whether [`DataStep::assign`] has statements for this function that gives text.
fn is_written(name: &str) -> bool {
    !matches!(name, "min" | "max" | "sum" | "digest_of_all")
}
