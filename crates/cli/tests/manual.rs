//! The manual's commands run, its links lead somewhere, and its whole models have no error.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let read =
        |path: PathBuf| (path.clone(), fs::read_to_string(path).unwrap().replace("\r\n", "\n"));
    pages.chain([root().join("README.md")]).map(read).collect()
}

/// A folder with the files that the manual's commands name.
fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    let example = |name: &str| fs::read_to_string(root().join("examples/shop").join(name)).unwrap();
    let shop = example("shop.vault.yaml");
    let dump = "create table dealers (id int primary key, code text unique, city text);";
    let files = [
        ("shop.vault.yaml", format!("{shop}  - {{name: Sales, hubs: {{order: [0, 0]}}}}\n")),
        ("orders.vault.yaml", shop.clone()),
        ("old.vault.yaml", shop.replace("[company, city, tier]", "[company, city]")),
        ("examples/shop/shop.vault.yaml", shop),
        ("examples/shop/day-1/crm.customers.csv", example("day-1/crm.customers.csv")),
        ("dump.sql", dump.into()),
        ("tables.sql", "create table dealers (id int, city text);".into()),
        ("keys.sql", "alter table dealers add primary key (id);".into()),
    ];
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// What it printed, if it succeeded.
fn run(folder: &TempDir, words: &[&str]) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_vaultwright"));
    let done = command.args(words).current_dir(folder).output().unwrap();
    let printed = String::from_utf8([done.stdout, done.stderr].concat()).unwrap();
    if done.status.success() { Ok(printed) } else { Err(printed) }
}

#[test]
fn every_command_runs_and_every_synopsis_has_the_command_s_options() {
    let mut count = 0;
    for (path, page) in pages() {
        let lines = page.lines().map(|line| line.trim().trim_start_matches("target/release/"));
        for line in lines.filter_map(|line| line.strip_prefix("vaultwright ")) {
            let (folder, words) = (folder(), line.split(" #").next().unwrap().split_whitespace());
            let words: Vec<&str> = words.collect();
            count += 1;
            if path.ends_with("command-line.md") {
                let help = run(&folder, &["help", words[0]]).unwrap();
                let options = words.iter().map(|it| it.trim_matches(['[', ']']));
                options
                    .filter(|it| it.starts_with("--"))
                    .for_each(|it| assert!(help.contains(it), "{line}"));
                continue;
            }
            if words[0] == "import" && !words.contains(&"--into") {
                fs::remove_file(folder.path().join("shop.vault.yaml")).unwrap();
            }
            run(&folder, &words)
                .unwrap_or_else(|error| panic!("{}: {line}\n{error}", path.display()));
        }
    }
    assert!(count > 20);
}

#[test]
fn every_whole_model_has_no_error() {
    let (folder, mut count) = (folder(), 0);
    for (path, page) in pages().into_iter().filter(|(path, _)| !path.ends_with("rules.md")) {
        let snippets = page.split("```yaml\n").skip(1).filter_map(|it| it.split("```").next());
        for snippet in snippets.filter(|it| it.starts_with("format: 1")) {
            fs::write(folder.path().join("m.vault.yaml"), snippet).unwrap();
            let checked = run(&folder, &["check", "m.vault.yaml"]);
            checked.unwrap_or_else(|error| panic!("{}:\n{error}", path.display()));
            count += 1;
        }
    }
    assert!(count > 1);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().chars();
        let kept = kept.filter(|it| it.is_alphanumeric() || " -_".contains(*it));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|it| !it.starts_with("http")) {
            let (file, heading) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(file.exists(), "{}: {target}", path.display());
            let has_heading = || {
                let text = fs::read_to_string(&file).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(heading.is_empty() || has_heading(), "{}: {target}", path.display());
        }
    }
}
