//! Reads table definitions.

use serde::{Deserialize, Serialize};
use vaultwright_import::{File, Import};
use vaultwright_model::Name;

use crate::{Context, Failure, Job};

/// Its blobs are the files.
#[derive(Serialize, Deserialize)]
pub struct Read {
    pub names: Vec<Name>,
    pub encoding: Option<String>,
}

impl Job for Read {
    type Answer = Import;

    async fn run(self, context: &Context) -> Result<Import, Failure> {
        let file = |(blob, name)| Ok(File { name, bytes: context.bytes(blob)? });
        let files: Result<Vec<File>, Failure> =
            self.names.into_iter().enumerate().map(file).collect();
        vaultwright_import::read(&files?, self.encoding.as_deref()).map_err(Failure::other)
    }
}
