//! Makes the characters that hide in a value show.

/// More than anyone reads; the digest covers all of it.
const LONGEST: usize = 4000;

/// The text in pieces. A piece that stands for an invisible character comes with its name.
pub fn pieces(text: &str) -> Vec<(String, Option<String>)> {
    let letters: Vec<char> = text.chars().take(LONGEST + 1).collect();
    let is_word = |at: Option<usize>| {
        at.and_then(|at| letters.get(at))
            .is_some_and(|it| !it.is_whitespace() && !"|^\"".contains(*it))
    };
    let mut pieces: Vec<(String, Option<String>)> = Vec::new();
    for (at, &letter) in letters.iter().enumerate() {
        let mark = match letter {
            _ if at == LONGEST => Some(("…".into(), "and more".into())),
            ' ' if is_word(at.checked_sub(1)) && is_word(Some(at + 1)) => None,
            _ => mark(letter),
        };
        match (mark, pieces.last_mut()) {
            (Some((shown, name)), _) => pieces.push((shown, Some(name))),
            (None, Some((plain, None))) => plain.push(letter),
            (None, _) => pieces.push((letter.into(), None)),
        }
    }
    pieces
}

fn mark(letter: char) -> Option<(String, String)> {
    let code = format!("U+{:04X}", u32::from(letter));
    let (shown, name) = match letter {
        ' ' => ("·", "space"),
        '\t' => ("→", "tab"),
        '\n' => ("LF", "line feed"),
        '\r' => ("CR", "carriage return"),
        '\u{a0}' => ("NBSP", "no-break space"),
        '\u{feff}' => ("BOM", "byte-order mark"),
        '\u{300}'..='\u{36f}' => (&*code, "combining accent"),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' => {
            (&*code, "invisible character")
        }
        _ if letter.is_control() || letter.is_whitespace() => (&*code, "invisible character"),
        _ => return None,
    };
    Some((shown.into(), format!("{name}, {code}")))
}

#[test]
fn marks_all_but_single_spaces_between_words() {
    let shown: String =
        pieces(" a b  c\u{a0}\u{200b}\t||d ||").into_iter().map(|it| it.0).collect();
    assert_eq!(shown, "·a b··cNBSPU+200B→||d·||");
}
