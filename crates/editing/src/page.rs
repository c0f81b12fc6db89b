//! A browser lays out all of a text field at each keystroke, so a long text is edited a page at a time.

use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    /// From 1.
    pub first_line: usize,
    /// Without the line break before the next page, which must not be typed away.
    pub bytes: Range<usize>,
}

impl Page {
    pub const LINES: usize = 2000;

    /// The page with that line, or the last one.
    pub fn with(line: usize, text: &str) -> Self {
        let breaks = text.match_indices('\n').skip(Self::LINES - 1).step_by(Self::LINES);
        let mut page = Self { first_line: 1, bytes: 0..text.len() };
        for (at, _) in breaks.filter(|(at, _)| at + 1 < text.len()) {
            if line < page.first_line + Self::LINES {
                page.bytes.end = at;
                break;
            }
            (page.first_line, page.bytes.start) = (page.first_line + Self::LINES, at + 1);
        }
        page
    }

    pub fn of<'t>(&self, text: &'t str) -> &'t str {
        text.get(self.bytes.clone()).unwrap_or_default()
    }

    pub fn lines(&self, text: &str) -> Range<usize> {
        self.first_line..self.first_line + self.of(text).split('\n').count()
    }

    /// The whole text, once this page says `typed`.
    pub fn replace(&mut self, text: &str, typed: &str) -> String {
        let whole = [&text[..self.bytes.start], typed, &text[self.bytes.end..]].concat();
        self.bytes.end = self.bytes.start + typed.len();
        whole
    }
}

#[test]
fn pages_make_up_the_text_and_typing_changes_only_its_own() {
    let text: String = (1..=4500).map(|number| format!("é{number}\n")).collect();
    let mut pages = [2000, 2001, 9999].map(|line| Page::with(line, &text));
    assert_eq!(pages.each_ref().map(|it| it.lines(&text)), [1..2001, 2001..4001, 4001..4502]);
    assert_eq!(pages.each_ref().map(|it| it.of(&text)).join("\n"), text);
    let changed = pages[1].replace(&text, "x");
    assert!(changed.contains("é2000\nx\né4001\n") && pages[1].of(&changed) == "x");
    assert_eq!(Page::with(7, "").of(""), "");
}
