//! A recipe applied to one digest: which values, and which steps for each.

use vaultwright_model::recipe::{Blanks, Case, ColumnOrder, Encoding, Escaping, LinkKeys, Rules};
use vaultwright_model::{Algorithm, DataType, Name, Settings, Target};
use vaultwright_plan::Part;

use crate::{Digest, Field, Shape, Step};

/// Stands between the members' hashdiffs in that of a set, under every recipe.
pub const SET_DELIMITER: &str = "||";

/// Everything that decides a digest's value.
#[derive(Clone, Debug, PartialEq)]
pub struct Scheme {
    pub rules: Rules,
    pub algorithm: Algorithm,
    /// For the rules that follow the platform.
    pub target: Target,
}

/// How one digest is made from a row.
#[derive(Clone, Debug, PartialEq)]
pub struct Method {
    pub members: Vec<Member>,
    pub delimiter: Name,
    pub null_marker: Name,
    /// Steps on the joined text.
    pub finish: Vec<Step>,
    /// Whether the digest is all zeros when every member is missing.
    pub can_be_zero: bool,
    /// A finished text that also gives all zeros.
    pub zero_text: Option<String>,
    pub encoding: Encoding,
    pub algorithm: Algorithm,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Member {
    /// Missing if it has columns and all are NULL after their steps. Its constants are then NULL too.
    Values(Vec<Value>),
    /// Another digest, in hex. Missing if that is all zeros.
    Digest { name: Name, method: Method, lower_case: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub name: Name,
    pub source: Part,
    pub data_type: DataType,
    /// From its portable text on.
    pub steps: Vec<Step>,
}

/// The rules that differ between keys and hashdiffs.
#[derive(Clone, Copy)]
struct Treatment {
    blanks: Blanks,
    case: Case,
    empty_is_null: bool,
}

impl Scheme {
    pub fn of(settings: &Settings, target: Target) -> Self {
        Self { rules: settings.recipe.rules(target), algorithm: settings.algorithm, target }
    }

    pub fn key(&self, shape: &Shape) -> Method {
        let mut method = self.method(self.key_members(shape), false, true);
        let count = |member: &Member| if let Member::Values(all) = member { all.len() } else { 1 };
        let parts = method.members.iter().map(count).sum();
        if self.rules.markers_make_zero_key && parts > 1 {
            let markers = vec![&*method.null_marker; parts].join(&method.delimiter);
            method.zero_text = crate::step::apply_all(&method.finish, &markers).map(String::from);
        }
        method
    }

    pub fn hashdiff(&self, fields: impl IntoIterator<Item = Field>) -> Method {
        let rules = &self.rules;
        let treatment = Treatment {
            blanks: rules.hashdiff_blanks,
            case: rules.hashdiff_case,
            empty_is_null: rules.hashdiff_empty_is_null,
        };
        let mut values: Vec<Value> =
            fields.into_iter().map(|it| self.value(it, treatment)).collect();
        if rules.column_order == ColumnOrder::Name {
            values.sort_by_cached_key(|value| value.name.to_lowercase());
        }
        let members = vec![Member::Values(values)];
        self.method(members, rules.drop_trailing_nulls, rules.nulls_make_zero_hashdiff)
    }

    /// The hashdiff of a multi-active key's whole set, with its input: the members' hashdiffs in
    /// hex, sorted, each once.
    pub fn set_digest(&self, mut members: Vec<Digest>) -> (String, Digest) {
        members.sort_unstable();
        members.dedup();
        let input = members.iter().map(Digest::to_string).collect::<Vec<_>>().join(SET_DELIMITER);
        let digest = crate::digest(self.algorithm, input.as_bytes());
        (input, digest)
    }

    pub fn key_part(&self, field: Field, case_sensitive: bool) -> Value {
        let treatment = Treatment {
            blanks: self.rules.key_blanks,
            case: if case_sensitive { Case::Keep } else { self.rules.key_case },
            empty_is_null: self.rules.key_empty_is_null,
        };
        self.value(field, treatment)
    }

    fn key_members(&self, shape: &Shape) -> Vec<Member> {
        match shape {
            Shape::Business { parts, case_sensitive } => {
                let values = parts.iter().map(|part| self.key_part(part.clone(), *case_sensitive));
                vec![Member::Values(values.collect())]
            }
            Shape::Composite { ends, child } => {
                let of_end = |(name, end): &(Name, Shape)| match self.rules.link_keys {
                    LinkKeys::BusinessKeys => self.key_members(end),
                    digests => vec![Member::Digest {
                        name: name.clone(),
                        method: self.key(end),
                        lower_case: digests == LinkKeys::LowerCaseDigests,
                    }],
                };
                let child = child.iter().flat_map(|child| self.key_members(child));
                ends.iter().flat_map(of_end).chain(child).collect()
            }
        }
    }

    fn method(&self, members: Vec<Member>, drop_nulls: bool, can_be_zero: bool) -> Method {
        let Rules { delimiter, null_marker, .. } = &self.rules;
        let mut finish = Vec::new();
        if self.rules.escaping == Escaping::Datavault4dbt {
            // To Java, the package's `\v` means every kind of line break.
            let breaks =
                if self.target == Target::Databricks { "\x0C\u{85}\u{2028}\u{2029}" } else { "" };
            let marks = "\n\t\x0B\r".chars().chain(breaks.chars());
            finish.extend(marks.map(|mark| self.package_replace(&mark.to_string(), "")));
        }
        let null_part = [&**delimiter, null_marker].concat();
        if drop_nulls && !null_part.is_empty() {
            finish.push(Step::StripRepeats(null_part.into()));
        }
        if self.rules.closing_delimiter {
            finish.push(Step::Surround(Name::default(), delimiter.clone()));
        }
        Method {
            members,
            delimiter: delimiter.clone(),
            null_marker: null_marker.clone(),
            finish,
            can_be_zero,
            zero_text: None,
            encoding: self.rules.encoding,
            algorithm: self.algorithm,
        }
    }

    fn value(&self, Field { name, source, data_type }: Field, how: Treatment) -> Value {
        use DataType::*;
        let mut steps = self.spelling(data_type);
        // Only the steps that can change a value of this type, to keep the SQL short.
        let is_free_text = matches!(data_type, Text(_) | Json);
        let has_letters = !(data_type.is_exact_number()
            || matches!(data_type, Date | Time)
            || (steps.is_empty() && matches!(data_type, Boolean | Timestamp | TimestampTz)));
        let can_be_empty = is_free_text || data_type == Binary;
        steps.extend(
            (is_free_text && self.rules.encoding == Encoding::CodePage).then_some(Step::Narrow),
        );
        steps.extend(match (how.blanks, data_type) {
            (Blanks::Trim, _) if is_free_text => Some(Step::Trim),
            (Blanks::TrimEnd, _) if is_free_text => Some(Step::TrimEnd),
            (Blanks::TrimWhiteSpace, _) if is_free_text => Some(Step::TrimWhiteSpace),
            (Blanks::Pad, Text(Some(length))) => Some(Step::Pad(length)),
            _ => None,
        });
        steps.extend(match how.case {
            Case::UpperAscii if has_letters => Some(Step::UpperAscii),
            Case::Upper if has_letters => Some(Step::Upper(self.target)),
            Case::Lower if has_letters => Some(Step::Lower(self.target)),
            _ => None,
        });
        steps.extend((can_be_empty && how.empty_is_null).then_some(Step::EmptyToNull));
        let Rules { delimiter, null_marker, .. } = &self.rules;
        let replace = |from: &str, to: &str| {
            (!from.is_empty()).then(|| Step::Replace(from.into(), to.into()))
        };
        let may_hold = |mark: &str| {
            can_be_empty
                || mark.chars().all(|it| it.is_ascii_alphanumeric() || " +-./:".contains(it))
        };
        match self.rules.escaping {
            Escaping::None => {}
            Escaping::Tilde => {
                let escapes = [replace("~", "~0"), replace("|", "~1"), replace("^", "~2")];
                steps.extend(escapes.into_iter().flatten().filter(|_| is_free_text));
                steps.extend(
                    (can_be_empty && !how.empty_is_null).then(|| Step::EmptyTo("~".into())),
                );
            }
            Escaping::Backslash => {
                steps.extend(replace("\\", "\\\\"));
                steps.extend(replace(delimiter, &format!("\\{delimiter}")));
            }
            Escaping::Datavault4dbt => {
                let word = |of: &str| {
                    let word = format!("dv4dbt-{of}-replacement");
                    let is_upper = matches!(how.case, Case::Upper | Case::UpperAscii);
                    if is_upper { word.to_uppercase() } else { word }
                };
                if can_be_empty {
                    steps.extend([
                        self.package_replace("\\", "\\\\"),
                        self.package_replace("\"", &word("quote")),
                    ]);
                }
                for (mark, name) in [(null_marker, "null"), (delimiter, "concat")] {
                    steps.extend(replace(mark, &word(name)).filter(|_| may_hold(mark)));
                }
                steps.push(Step::Surround("\"".into(), "\"".into()));
            }
        }
        Value { name, source, data_type, steps }
    }

    /// Where datavault4dbt uses a regular expression, which PostgreSQL matches only once.
    fn package_replace(&self, from: &str, to: &str) -> Step {
        match self.target {
            Target::Postgres | Target::Duckdb => Step::ReplaceFirst(from.into(), to.into()),
            _ => Step::Replace(from.into(), to.into()),
        }
    }
}

impl Method {
    /// Its values in the order in which they are joined, those of inner digests included.
    pub fn values(&self) -> Vec<&Value> {
        let values = self.members.iter().flat_map(|member| match member {
            Member::Values(values) => values.iter().collect(),
            Member::Digest { method, .. } => method.values(),
        });
        values.collect()
    }

    pub fn columns(&self) -> Vec<usize> {
        self.values().into_iter().filter_map(Value::column).collect()
    }
}

impl Value {
    pub fn column(&self) -> Option<usize> {
        match self.source {
            Part::Column(column) => Some(column),
            Part::Constant(_) => None,
        }
    }
}
