//! Tells what each file is, and hands it to its reader.

use vaultwright_model::Name;
use vaultwright_rows::{Options, Sheet, decode, is_workbook, workbook_sheets};

use crate::catalog::Catalog;
use crate::formats::samples::{self, Sample};
use crate::formats::{dbt, schema_export, turbovault, vault_tables};
use crate::report::{Import, NoteKind, Place, ReadError, Vault};
use crate::words::stem;
use crate::{MAX_BYTES, ddl};

const NO_TABLES: &str = "no table was found. Give SQL that creates tables, an export of INFORMATION_SCHEMA, \
    dbt's sources.yml, a TurboVault4dbt workbook, or rows with a header";

pub struct File {
    pub name: Name,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
struct Reader<'a> {
    encoding: Option<&'a str>,
    catalog: Catalog,
    scripts: ddl::Reader,
    samples: Vec<Sample>,
    vault: Vault,
}

/// Refuses files that are too large together, before any is read.
pub fn check_size(name: &str, total_bytes: u64) -> Result<(), ReadError> {
    if total_bytes <= MAX_BYTES {
        return Ok(());
    }
    let cause = format!(
        "one import may hold {} MB at most; dump the schema without its rows",
        MAX_BYTES >> 20
    );
    Err(Place::in_file(name).error(cause))
}

/// `encoding` is a label such as `windows-1252`, for text that is not UTF-8 and has no byte-order mark.
pub fn read(files: &[File], encoding: Option<&str>) -> Result<Import, ReadError> {
    let mut reader = Reader { encoding, ..Reader::default() };
    let mut total = 0;
    for file in files {
        total += file.bytes.len() as u64;
        check_size(&file.name, total)?;
        reader.file(file)?;
        reader.catalog.failure.take().map_or(Ok(()), Err)?;
    }
    let Reader { mut catalog, scripts, samples, vault, .. } = reader;
    scripts.finish(&mut catalog);
    samples::read(&mut catalog, &samples);
    let mut import = Import { vault, ..catalog.resolve() };
    let first = files.first().map(|file| file.name.clone()).unwrap_or_default();
    if import.sources.is_empty() {
        return Err(match import.notes.iter().find(|note| note.kind == NoteKind::NotRead) {
            Some(note) => Place::in_file(&note.file)
                .at(note.line)
                .error(format!("nothing could be imported, as {}", note.text)),
            None => Place::in_file(&first).error(NO_TABLES),
        });
    }
    vault_tables::recognise(&mut import, &first);
    import.notes.sort_by_cached_key(|note| {
        (note.kind, files.iter().position(|file| file.name == note.file), note.line)
    });
    Ok(import)
}

impl Reader<'_> {
    fn file(&mut self, file: &File) -> Result<(), ReadError> {
        let place = Place::in_file(&file.name);
        let unreadable = |error: vaultwright_rows::ReadError| {
            place.at(error.line.unwrap_or(0)).error(error.cause)
        };
        if is_workbook(&file.bytes) {
            return self.workbook(file).map_err(unreadable);
        }
        let mut text = decode(&file.bytes, self.encoding).map_err(unreadable)?;
        if text.contains('\0') {
            return Err(place.error("this is a binary file, not text; for a backup or an archive, export its schema as SQL"));
        }
        if !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        let has_ending = |endings: &[&str]| {
            file.name
                .rsplit_once('.')
                .is_some_and(|(_, ending)| endings.contains(&&*ending.to_lowercase()))
        };
        let is_rows = has_ending(&["csv", "tsv", "psv", "tab"]);
        if has_ending(&["sql", "ddl"]) || !is_rows && is_script(&text) {
            self.scripts.read(&mut self.catalog, &file.name, &text);
        } else if dbt::is_one(&text) {
            dbt::read(&mut self.catalog, &file.name, &text)?;
        } else if has_ending(&["yml", "yaml", "json", "xml", "html", "md"]) {
            return Err(place.error(NO_TABLES));
        } else {
            let sheet =
                Sheet::read(text.as_bytes(), &Options::default(), &[]).map_err(unreadable)?;
            // Prose divides into columns too, so other files must show a header and rows.
            let is_plain_text = has_ending(&["txt", "dat"]) || stem(&file.name) == file.name;
            let is_table =
                sheet.names().len() > 1 && sheet.layout.header_line.is_some() && !sheet.is_empty();
            if !(is_rows || is_plain_text && is_table || schema_export::is_one(&sheet)) {
                return Err(place.error(NO_TABLES));
            }
            self.sheet(&file.name, stem(&file.name), sheet);
        }
        Ok(())
    }

    fn workbook(&mut self, file: &File) -> Result<(), vaultwright_rows::ReadError> {
        let texts = workbook_sheets(&file.bytes)?;
        let is_vault =
            turbovault::is_one(&texts.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>());
        let mut sheets = Vec::new();
        for (name, text) in texts {
            let header_line = is_vault.then(|| turbovault::header_line(&text));
            let options = Options { header_line, ..Options::default() }.for_workbook();
            match Sheet::read(text.as_bytes(), &options, &[]) {
                Ok(sheet) => sheets.push((name, sheet)),
                Err(error) => self.catalog.note(
                    NoteKind::NotRead,
                    &Place::in_file(&file.name),
                    format!("the sheet {name}: {error}"),
                ),
            }
        }
        if is_vault {
            turbovault::read(&mut self.catalog, &mut self.vault, &file.name, &sheets);
            return Ok(());
        }
        let is_alone = sheets.len() == 1;
        for (name, mut sheet) in sheets {
            sheet.layout.sheet = Some(name.clone());
            self.sheet(&file.name, if is_alone { stem(&file.name) } else { &name }, sheet);
        }
        Ok(())
    }

    fn sheet(&mut self, file: &Name, name: &str, sheet: Sheet) {
        if schema_export::is_one(&sheet) {
            schema_export::read(&mut self.catalog, file, &sheet);
        } else {
            self.samples.push(Sample { file: file.clone(), name: name.into(), sheet });
        }
    }
}

fn is_script(text: &str) -> bool {
    text.lines().flat_map(|line| line.split(';')).any(|statement| {
        let mut words = statement.split_whitespace().take(5);
        let is = |word: &str, wanted: &str| word.eq_ignore_ascii_case(wanted);
        words.next().is_some_and(|first| is(first, "create") || is(first, "alter"))
            && words.any(|word| is(word, "table"))
    })
}
