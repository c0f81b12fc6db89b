//! A script cut into statements, so that an error can be shown beside the one that caused it.

pub struct Statement<'a> {
    /// The last `-- ==== heading ====` before it.
    pub heading: &'a str,
    pub text: &'a str,
}

pub fn statements(script: &str) -> Vec<Statement<'_>> {
    const BRACKETS: [(&str, &str); 5] =
        [("--", "\n"), ("'", "'"), ("\"", "\""), ("/*", "*/"), ("$$", "$$")];
    let (mut found, mut heading) = (Vec::new(), "");
    let (mut start, mut at) = (0, 0);
    while let Some(skipped) = script[at..].find(['-', '\'', '"', '/', '$', ';']) {
        at += skipped;
        let rest = &script[at..];
        if let Some((open, close)) = BRACKETS.iter().find(|it| rest.starts_with(it.0)) {
            let inside = &rest[open.len()..];
            let Some(length) = inside.find(close) else { break };
            let title = rest[..open.len() + length].strip_prefix("-- ==== ");
            heading = title.and_then(|it| it.strip_suffix(" ====")).unwrap_or(heading);
            at += open.len() + length + close.len();
            continue;
        }
        at += 1;
        if rest.starts_with(';') {
            found.push(Statement { heading, text: script[start..at].trim() });
            start = at;
        }
    }
    let last = script[start..].trim();
    if last.lines().any(|line| !line.is_empty() && !line.starts_with("--")) {
        found.push(Statement { heading, text: last });
    }
    found
}

#[test]
fn cuts_only_between_statements() {
    let script = "-- it's; here\nSELECT ';''', \"a;\" /* ; */ - 1;\n-- ==== Two ====\nSELECT $$;$$;\n-- end\n";
    let found: Vec<_> = statements(script).iter().map(|it| (it.heading, it.text)).collect();
    let first = "-- it's; here\nSELECT ';''', \"a;\" /* ; */ - 1;";
    assert_eq!(found, [("", first), ("Two", "-- ==== Two ====\nSELECT $$;$$;")]);
}
