//! Fits text without a font at hand, so that the page and the command line draw the same picture.

use vaultwright_model::Name;

use crate::Vec2;

/// From one line of a wrapped name to the next, in ems.
pub const LEADING: f64 = 1.1;

/// In ems: a little more than the usual interface fonts take.
fn advance(letter: char) -> f64 {
    match letter {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | '\'' | '|' | ' ' | '·' => 0.29,
        'f' | 'r' | 't' | '(' | ')' => 0.4,
        '_' | '-' | 's' | 'z' | 'c' => 0.54,
        'm' | 'w' | 'M' | 'W' | '…' | '@' | '%' => 0.94,
        '\u{1100}'.. => 1.05,
        _ if letter.is_uppercase() => 0.72,
        _ => 0.61,
    }
}

pub fn width(text: &str, size: f64) -> f64 {
    text.chars().map(advance).sum::<f64>() * size
}

/// How many bytes of the text fit.
fn fitting(text: &str, size: f64, room: f64) -> usize {
    let mut used = 0.0;
    let overflowing = text.char_indices().find(|(_, letter)| {
        used += advance(*letter) * size;
        used > room + 0.01
    });
    overflowing.map_or(text.len(), |(index, _)| index)
}

pub fn elide(text: &str, size: f64, room: f64) -> Name {
    if fitting(text, size, room) == text.len() {
        return text.into();
    }
    format!("{}…", &text[..fitting(text, size, room - size)]).into()
}

/// Breaks after spaces and underscores, and within a word that is longer than a line.
pub fn wrap(text: &str, size: f64, room: f64) -> Vec<Name> {
    let mut lines = Vec::new();
    for mut rest in text.lines() {
        loop {
            let first = rest.chars().next().map_or(0, char::len_utf8);
            let fits = fitting(rest, size, room).max(first);
            if fits == rest.len() {
                break lines.push(rest.into());
            }
            let end = rest[..fits].rfind([' ', '_']).map_or(fits, |gap| gap + 1);
            lines.push(rest[..end].trim_end().into());
            rest = rest[end..].trim_start();
        }
    }
    lines
}

/// The largest size up to `most` at which the text fits with no word broken, and its lines.
pub fn fill(text: &str, most: f64, room: Vec2) -> (f64, Vec<Name>) {
    let widest = text.split_inclusive([' ', '_']).map(|word| width(word, 1.0)).fold(0.0, f64::max);
    let mut size = most.min(room.x / widest).floor().max(1.0);
    loop {
        let lines = wrap(text, size, room.x);
        if lines.len() as f64 * size * LEADING <= room.y || size == 1.0 {
            return (size, lines);
        }
        size -= 1.0;
    }
}

/// `1 satellite`, `2 satellites`.
pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wraps_at_gaps_and_within_long_words() {
        assert_eq!(wrap("one two\n\naaaaaaaa", 10.0, 31.0), ["one", "two", "", "aaaaa", "aaa"]);
    }

    #[test]
    fn a_name_shrinks_and_wraps_but_is_never_cut() {
        let fill = |text| fill(text, 32.0, crate::vec2(160.0, 44.0));
        assert_eq!(fill("sale"), (32.0, vec!["sale".into()]));
        assert_eq!(fill("customer_referral"), (20.0, vec!["customer_".into(), "referral".into()]));
        assert_eq!(fill("ResponsibilityAssociation").1, ["ResponsibilityAssociation"]);
    }

    #[test]
    fn elides_only_what_does_not_fit() {
        assert_eq!(elide("åaaaa", 10.0, 31.0), "åaaaa");
        assert_eq!(elide("åaaaaa", 10.0, 31.0), "åaa…");
    }
}
