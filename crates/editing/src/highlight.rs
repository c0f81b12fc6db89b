//! Splits a line of SQL or YAML into pieces to colour.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Sql,
    Yaml,
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    /// A keyword, or the name of a field.
    Word,
    Quoted,
    Comment,
}

const KEYWORDS: &str = "all and as begin between by case cast commit create cross declare default \
    delete desc distinct do drop else end exists false from full group having if in index insert \
    into is join key left like lock not null on or order over partition primary qualify replace \
    schema select set table temporary then true union unique update using values view when where with";

/// The pieces make up the whole line.
pub fn pieces(line: &str, language: Language) -> Vec<(Style, &str)> {
    let mut pieces: Vec<(Style, &str)> = Vec::new();
    let mut start = 0;
    while start < line.len() {
        let (style, length) = next_piece(&line[..start], &line[start..], language);
        let joined = pieces.pop_if(|last| last.0 == style).map_or(0, |last| last.1.len());
        pieces.push((style, &line[start - joined..start + length]));
        start += length;
    }
    pieces
}

fn next_piece(before: &str, rest: &str, language: Language) -> (Style, usize) {
    let is_sql = language == Language::Sql;
    let starts_value = is_sql || before.is_empty() || before.ends_with([' ', '[', '{']);
    let first = rest.chars().next().unwrap_or_default();
    match first {
        _ if language == Language::Plain => (Style::Plain, rest.len()),
        '-' if is_sql && rest.starts_with("--") => (Style::Comment, rest.len()),
        '#' if !is_sql && starts_value => (Style::Comment, rest.len()),
        '\'' | '"' if starts_value => {
            let style = if is_sql && first == '"' { Style::Plain } else { Style::Quoted };
            (style, rest[1..].find(first).map_or(rest.len(), |end| end + 2))
        }
        _ => {
            let end = rest.find(|it: char| !it.is_alphanumeric() && it != '_');
            let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
            let stands_out = match language {
                _ if word.is_empty() => false,
                Language::Sql => KEYWORDS.split(' ').any(|it| it.eq_ignore_ascii_case(word)),
                _ => after == ":" || after.starts_with(": "),
            };
            (if stands_out { Style::Word } else { Style::Plain }, word.len().max(first.len_utf8()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Language, Style::*, pieces};

    #[test]
    fn colours_sql() {
        assert_eq!(
            pieces("SELECT \"from\", '--é' -- x", Language::Sql),
            [
                (Word, "SELECT"),
                (Plain, " \"from\", "),
                (Quoted, "'--é'"),
                (Plain, " "),
                (Comment, "-- x")
            ]
        );
    }

    #[test]
    fn colours_yaml() {
        assert_eq!(
            pieces("- name: it's a#b # c", Language::Yaml),
            [(Plain, "- "), (Word, "name"), (Plain, ": it's a#b "), (Comment, "# c")]
        );
    }
}
