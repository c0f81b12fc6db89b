//! A [`Method`] as one expression, step for step as `crates/hash` runs it.

use vaultwright_hash::{self as hash, Member, Method, Piece, Step, apply_all};
use vaultwright_model::DataType;
use vaultwright_model::recipe::{Decimals, Encoding, Rules};
use vaultwright_plan::Part;

use crate::dialect::{Dialect, Value};
use crate::query::all_of;

pub struct Reader<'a> {
    pub dialect: &'a dyn Dialect,
    pub rules: &'a Rules,
    /// What the method's columns stand for.
    pub columns: &'a [Value],
}

impl Reader<'_> {
    /// `finish` makes the digest of an input, and NULL of NULL.
    pub fn digest(&self, method: &Method, zero: &str, finish: impl Fn(&str) -> String) -> String {
        if let [Member::Values(values)] = &method.members[..]
            && let [only] = &values[..]
            && method.can_be_zero
            && only.column().is_some()
        {
            let input = self.finished(method, self.value(only));
            return self.dialect.or_else(&finish(&input), zero);
        }
        let parts: Vec<String> =
            method.members.iter().flat_map(|it| self.parts(method, it)).collect();
        let input = self.finished(method, self.join(&parts, &method.delimiter));
        let digest = match &method.zero_text {
            Some(text) => {
                let unless_zero = format!("NULLIF({input}, {})", self.dialect.literal(text));
                self.dialect.or_else(&finish(&unless_zero), zero)
            }
            None => finish(&input),
        };
        match self.all_missing(method).filter(|_| method.can_be_zero) {
            Some(is_zero) => format!("CASE WHEN {is_zero}\n  THEN {zero}\n  ELSE {digest}\nEND"),
            None => digest,
        }
    }

    /// The digest in upper-case hex.
    pub fn hex(&self, method: &Method) -> String {
        let zero = self.dialect.literal(&"00".repeat(method.algorithm.bytes()));
        self.digest(method, &zero, |input| self.dialect.hex(&self.hash(method, input)))
    }

    pub fn hash(&self, method: &Method, input: &str) -> String {
        let input = if input.contains('\n') { format!("\n  {input}") } else { input.into() };
        match method.encoding {
            Encoding::Utf8 => self.dialect.digest(method.algorithm, &input),
            Encoding::Utf16 => self.dialect.digest_of_utf16(method.algorithm, &input),
            Encoding::CodePage => self.dialect.digest_of_code_page(method.algorithm, &input),
        }
    }

    /// A condition, or `None` if some member is never missing.
    pub fn all_missing(&self, method: &Method) -> Option<String> {
        let conditions = method.members.iter().map(|member| self.missing(member));
        let conditions: Vec<String> = conditions.collect::<Option<_>>()?;
        (!conditions.is_empty()).then(|| all_of(&conditions))
    }

    fn missing(&self, member: &Member) -> Option<String> {
        let values = match member {
            Member::Values(values) => values,
            Member::Digest { method, .. } if method.zero_text.is_none() => {
                return self.all_missing(method);
            }
            Member::Digest { method, .. } => {
                let zero = self.dialect.literal(&"00".repeat(method.algorithm.bytes()));
                return Some(format!("{} = {zero}", self.hex(method)));
            }
        };
        let is_null = |value: &hash::Value| {
            let column = &self.columns[value.column()?];
            let tested = match value.steps.iter().position(|step| *step == Step::EmptyToNull) {
                None => column.sql.clone(),
                Some(last) => {
                    let steps = value.steps[..=last].iter().filter(|it| !it.changes_case());
                    self.apply(steps, self.text(column))
                }
            };
            Some(format!("{tested} IS NULL"))
        };
        let conditions: Vec<String> = values.iter().filter_map(is_null).collect();
        (!conditions.is_empty()).then(|| all_of(&conditions))
    }

    /// The texts that a member adds to the input. None is NULL.
    fn parts(&self, method: &Method, member: &Member) -> Vec<String> {
        let null = self.dialect.literal(&method.null_marker);
        let part = |value: &hash::Value| match (&value.source, self.value(value)) {
            (Part::Constant(_), text) if text == "NULL" => null.clone(),
            (Part::Constant(_), text) => match self.missing(member) {
                Some(missing) => format!("CASE WHEN {missing} THEN {null} ELSE {text} END"),
                None => text,
            },
            (Part::Column(_), text) => format!("COALESCE({text}, {null})"),
        };
        match member {
            Member::Values(values) => values.iter().map(part).collect(),
            Member::Digest { method, lower_case: false, .. } => vec![self.hex(method)],
            Member::Digest { method, .. } => vec![format!("lower({})", self.hex(method))],
        }
    }

    /// The value's text after its steps.
    pub fn value(&self, value: &hash::Value) -> String {
        match &value.source {
            Part::Column(column) => self.apply(&value.steps, self.text(&self.columns[*column])),
            Part::Constant(text) => {
                apply_all(&value.steps, text).map_or("NULL".into(), |it| self.dialect.literal(&it))
            }
        }
    }

    fn text(&self, column: &Value) -> String {
        match (column.data_type, self.rules.decimals) {
            (DataType::Float, Decimals::Scaled) => self.dialect.cast(&column.sql, DataType::TEXT),
            _ => self.dialect.text_of(column),
        }
    }

    pub fn join(&self, parts: &[String], delimiter: &str) -> String {
        let delimited = |(index, part): (usize, &String)| match index == 0 || delimiter.is_empty() {
            true => part.clone(),
            false => {
                let pair = [self.dialect.literal(delimiter), part.clone()];
                self.dialect.concat(&pair).replacen("\n  ", " ", 1)
            }
        };
        self.dialect.concat(&parts.iter().enumerate().map(delimited).collect::<Vec<_>>())
    }

    fn finished(&self, method: &Method, joined: String) -> String {
        let marks_are_escaped = self.rules.escapes_its_marks();
        method.finish.iter().fold(joined, |text, step| match step {
            Step::StripRepeats(_) if marks_are_escaped && method.values().len() == 1 => text,
            // No value holds | or ^, so this removes the last NULLs without a regular expression.
            Step::StripRepeats(_) if marks_are_escaped => {
                let (rest, null) =
                    (self.dialect.trim_end(&text, "|^"), self.dialect.literal(&method.null_marker));
                self.dialect.or_else(&self.dialect.null_if_empty(&rest), &null)
            }
            _ => self.apply([step], text),
        })
    }

    fn apply<'s>(&self, steps: impl IntoIterator<Item = &'s Step>, mut text: String) -> String {
        let dialect = self.dialect;
        // Escapes never make text empty, so the cheaper text before them tells whether it is.
        let mut unescaped = text.clone();
        let mut is_trimmed = false;
        for step in steps {
            is_trimmed |= *step == Step::Trim;
            text = match step {
                Step::Rearrange(pieces) => {
                    let piece = |piece: &Piece| match *piece {
                        Piece::Slice(start, length) => {
                            dialect.substring(&text, start as u32, Some(length as u32))
                        }
                        Piece::Literal(literal) => dialect.literal(literal),
                    };
                    dialect.concat(&pieces.iter().map(piece).collect::<Vec<_>>())
                }
                Step::Scale(scale) => {
                    let scaled =
                        DataType::Decimal { precision: DataType::MAX_PRECISION, scale: *scale };
                    dialect.cast(&dialect.cast(&text, scaled), DataType::TEXT)
                }
                Step::Truth(yes, no) => {
                    let (yes, no) = (dialect.literal(yes), dialect.literal(no));
                    format!("CASE {text} WHEN '1' THEN {yes} WHEN '0' THEN {no} END")
                }
                Step::ShortenFraction("0") => dialect.trim_end(&dialect.trim_end(&text, "0"), "."),
                Step::ShortenFraction(zeros) => {
                    dialect.trim_end(&dialect.strip_repeats(&text, zeros), ".")
                }
                Step::Narrow => dialect.in_code_page(&text),
                Step::Surround(before, after) => {
                    let mark = |mark: &str| (!mark.is_empty()).then(|| dialect.literal(mark));
                    let parts = [mark(before), Some(text), mark(after)];
                    dialect.concat(&parts.into_iter().flatten().collect::<Vec<_>>())
                }
                Step::Trim => dialect.trim(&text),
                Step::TrimEnd => dialect.trim_end(&text, " "),
                Step::TrimWhiteSpace => dialect.trim_white_space(&text),
                Step::Pad(length) => dialect.pad(&text, *length),
                Step::UpperAscii => dialect.upper_ascii(&text),
                Step::Upper(_) => dialect.upper(&text),
                Step::Lower(_) => dialect.lower(&text),
                Step::EmptyToNull if is_trimmed => format!("NULLIF({text}, '')"),
                Step::EmptyToNull => dialect.null_if_empty(&text),
                Step::EmptyTo(marker) => {
                    let marker = dialect.literal(marker);
                    format!(
                        "CASE WHEN {} THEN {marker} ELSE {text} END",
                        dialect.is_empty(&unescaped)
                    )
                }
                Step::Replace(old, new) => dialect.replace(&text, old, new),
                Step::ReplaceFirst(old, new) => dialect.replace_first(&text, old, new),
                Step::StripRepeats(ending) => dialect.strip_repeats(&text, ending),
            };
            if !matches!(step, Step::Replace(..)) {
                unescaped.clone_from(&text);
            }
        }
        text
    }
}
