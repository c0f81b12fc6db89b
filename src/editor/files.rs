//! Files on their way in and out.

use std::rc::Rc;
use std::time::Duration;

use gloo::file::{Blob, ObjectUrl};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlAnchorElement, HtmlInputElement};

use super::Editor;

const MAX_MEGABYTES: u32 = 512;

/// A file that the user dropped or chose.
#[derive(Clone, Debug)]
pub struct UserFile {
    pub name: String,
    pub content: web_sys::Blob,
}

impl UserFile {
    /// The error is a sentence for the user.
    pub async fn bytes(&self) -> Result<Vec<u8>, String> {
        let read = gloo::file::futures::read_as_bytes(&Blob::from(self.content.clone())).await;
        read.map_err(|error| format!("{} cannot be read: {error}", self.name))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Model,
    /// Table definitions: DDL or a workbook.
    Definitions,
    Rows,
}

impl FileKind {
    fn of(name: &str) -> Self {
        match name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase().as_str() {
            "yaml" | "yml" => Self::Model,
            "sql" | "ddl" | "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => Self::Definitions,
            _ => Self::Rows,
        }
    }
}

pub(super) type Reader = (FileKind, Rc<dyn Fn(Vec<UserFile>)>);

impl Editor {
    /// Says who reads that kind of file. Call it from a component that is always there.
    pub fn on_files(self, kind: FileKind, read: impl Fn(Vec<UserFile>) + 'static) {
        self.file_readers.update_value(|readers| readers.insert(0, (kind, Rc::new(read))));
    }

    /// Hands the files to the reader of that kind.
    pub fn hand_over(self, kind: FileKind, files: Vec<UserFile>) {
        match self.file_readers.get_value().into_iter().find(|reader| reader.0 == kind) {
            Some((_, read)) => read(files),
            None => self.notify_error("Open a model first, then add this file to it."),
        }
    }

    /// Hands each file over as `kind`, or else as its name suggests.
    pub fn take_files(self, list: web_sys::FileList, kind: Option<FileKind>) {
        let mut files = Vec::new();
        for file in (0..list.length()).filter_map(|index| list.get(index)) {
            let name = file.name();
            if file.size() > f64::from(MAX_MEGABYTES << 20) {
                self.notify_error(format!("{name} is larger than {MAX_MEGABYTES} MB."));
            } else {
                files.push(UserFile { name, content: file.into() });
            }
        }
        let kind_of = |file: &UserFile| kind.unwrap_or(FileKind::of(&file.name));
        let has_definitions = files.iter().any(|file| kind_of(file) == FileKind::Definitions);
        for wanted in [FileKind::Model, FileKind::Definitions, FileKind::Rows] {
            // Rows that come with a dump belong to its tables, so they are imported with it.
            let is_wanted = |file: &mut UserFile| match kind_of(file) {
                FileKind::Rows if has_definitions => wanted == FileKind::Definitions,
                own => own == wanted,
            };
            let of_kind: Vec<UserFile> = files.extract_if(.., is_wanted).collect();
            if !of_kind.is_empty() {
                self.hand_over(wanted, of_kind);
            }
        }
    }

    /// Shows the browser's file chooser. `accept` lists endings, as in `.csv,.tsv`.
    pub fn choose_files(self, kind: FileKind, accept: &'static str) {
        let chooser: HtmlInputElement = (*leptos::html::input().build()).clone().unchecked_into();
        chooser.set_type("file");
        chooser.set_accept(accept);
        chooser.set_multiple(kind != FileKind::Model);
        let chosen = chooser.clone();
        gloo::events::EventListener::once(&chooser, "change", move |_| {
            if let Some(list) = chosen.files() {
                self.take_files(list, Some(kind));
            }
        })
        .forget();
        chooser.click();
    }
}

/// Saves the bytes as the browser saves any download.
pub fn download(name: &str, media_type: &str, bytes: &[u8]) {
    download_blob(name, Blob::new_with_options(bytes, Some(media_type)));
}

pub fn download_blob(name: &str, content: Blob) {
    let address = ObjectUrl::from(content);
    let link: HtmlAnchorElement = (*leptos::html::a().build()).clone().unchecked_into();
    link.set_href(&address);
    link.set_download(name);
    link.click();
    // The browser reads the address after the click has returned.
    set_timeout(move || drop(address), Duration::from_secs(60));
}
