//! The licences of all that is built into the page or the command line.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use spdx::{Expression, ParseMode};

use crate::install::{WASM, WEB};
use crate::printed;

const RULE: &str =
    "================================================================================";
const FILE_STARTS: [&str; 5] = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];
/// Those that engine.js bundles, besides DuckDB-Wasm.
const NODE_PACKAGES: [&str; 3] = ["apache-arrow", "flatbuffers", "tslib"];

/// What comes with no licence file: its name and holder, and its licence.
const STANDARD_LIBRARY: (&str, &str) =
    ("Rust's standard library, by the Rust Project Developers", "MIT OR Apache-2.0");
const IN_THE_PAGE: &str = include_str!("notices.txt");

/// Each licence text, with what it covers.
#[derive(Default)]
struct Notices(BTreeMap<String, BTreeSet<String>>);

pub fn of_page() -> Result<String> {
    let mut notices = Notices::of_crates("vaultwright-page", WASM)?;
    for name in NODE_PACKAGES {
        let folder = Path::new(WEB).join("node_modules").join(name);
        let package: Value = serde_json::from_slice(&fs::read(folder.join("package.json"))?)?;
        notices.add_package(&package, &folder)?;
    }
    for entry in IN_THE_PAGE.lines().filter(|entry| !entry.starts_with('#')) {
        let (licence, what) = entry.split_once(": ").context("a licence, a colon and a name")?;
        notices.add_standard(what, licence)?;
    }
    notices.text()
}

pub fn of_command_line(host: &str) -> Result<String> {
    Notices::of_crates("vaultwright-cli", host)?.text()
}

impl Notices {
    fn of_crates(package: &str, platform: &str) -> Result<Self> {
        let tree = "cargo tree --locked --edges normal,no-proc-macro --prefix none";
        let tree = printed(&format!("{tree} --package {package} --target {platform}"))?;
        let linked: HashSet<Vec<&str>> =
            tree.lines().map(|line| line.split(' ').take(2).collect()).collect();
        let metadata = "cargo metadata --locked --format-version 1 --filter-platform";
        let metadata: Value = serde_json::from_str(&printed(&format!("{metadata} {platform}"))?)?;
        let mut notices = Self::default();
        for package in metadata["packages"].as_array().context("cargo lists no packages")? {
            let field = |name: &str| package[name].as_str().unwrap_or_default();
            let is_linked =
                linked.contains(&vec![field("name"), &format!("v{}", field("version"))]);
            if is_linked && !package["source"].is_null() {
                let folder = Path::new(field("manifest_path")).with_file_name("");
                notices.add_package(package, &folder)?;
            }
        }
        notices.add_standard(STANDARD_LIBRARY.0, STANDARD_LIBRARY.1)?;
        Ok(notices)
    }

    /// Cargo and npm describe a package with the same fields.
    fn add_package(&mut self, package: &Value, folder: &Path) -> Result<()> {
        let [name, version, licence, home] = ["name", "version", "license", "repository"]
            .map(|field| package[field].as_str().unwrap_or_default());
        let mut has_file = false;
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let file = entry.file_name().to_string_lossy().to_uppercase();
            if FILE_STARTS.iter().any(|start| file.starts_with(start)) && entry.path().is_file() {
                self.add(
                    format!("{name} {version} ({licence})"),
                    &fs::read_to_string(entry.path())?,
                );
                has_file = true;
            }
        }
        match has_file {
            true => Ok(()),
            false => {
                self.add_standard(&format!("{name} {version}, by the authors of {home}"), licence)
            }
        }
    }

    fn add_standard(&mut self, what: &str, licence: &str) -> Result<()> {
        let expression = Expression::parse_mode(licence, ParseMode::LAX)
            .with_context(|| format!("{what} states no known licence"))?;
        for id in expression.requirements().filter_map(|it| it.req.license.id()) {
            self.add(format!("{what} ({licence})"), id.text());
        }
        Ok(())
    }

    fn add(&mut self, what: String, text: &str) {
        self.0.entry(text.trim().replace('\r', "")).or_default().insert(what);
    }

    fn text(&self) -> Result<String> {
        // The byte-order mark tells a browser the encoding, whatever the server says.
        let mut all = format!(
            "\u{feff}Vaultwright {}\n\nYou may use it under the MIT licence or the Apache License 2.0, \
             at your choice.\nIt holds the work of others, under the licences below.\n",
            env!("CARGO_PKG_VERSION")
        );
        let mut sections: Vec<_> = self.0.iter().map(|(text, covered)| (covered, text)).collect();
        sections.sort();
        for (covered, text) in sections {
            let covered = covered.iter().cloned().collect::<Vec<_>>().join("\n");
            write!(all, "\n{RULE}\n{covered}\n{RULE}\n\n{text}\n")?;
        }
        Ok(all)
    }
}
