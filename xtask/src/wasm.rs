//! Makes the page's WebAssembly smaller to fetch.

use std::convert::Infallible;
use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow};
use libdeflater::{CompressionLvl, Compressor};
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, Parser, Payload, TypeRef,
};

use crate::{line, run, similar};

const PAGE: &str = "vaultwright-page";

/// Replaces the page in `folder` by its first load, and modules of all that `later!` reaches.
pub fn split(compiled: &Path, folder: &Path) -> Result<()> {
    let (whole, first, bindings) =
        (fs::read(compiled)?, folder.join("first.wasm"), format!("./{PAGE}.js"));
    let mut options = wasm_split_cli_support::Options::new(&whole);
    (options.output_dir, options.main_out_path, options.main_module) = (folder, &first, &bindings);
    wasm_split_cli_support::transform(options).map_err(|error| anyhow!("{error:#}"))?;
    let bind = "wasm-bindgen --target web --no-typescript --keep-lld-exports --out-name";
    run(line(&format!("{bind} {PAGE} --out-dir"))?.arg(folder).arg(&first))?;
    Ok(fs::remove_file(first)?)
}

/// Writes `FILE.bin`: the module without its names, gzipped. Reordering its functions saves an eighth.
pub fn pack(file: &Path) -> Result<()> {
    let (bytes, mut module) = (fs::read(file)?, Module::new());
    Reorder::by_likeness(&bytes)?.parse_core_module(&mut module, Parser::new(0), &bytes)?;
    let (module, mut gzip) = (module.finish(), Compressor::new(CompressionLvl::best()));
    let mut packed = vec![0; gzip.gzip_compress_bound(module.len())];
    let length = gzip.gzip_compress(&module, &mut packed)?;
    Ok(fs::write(file.with_extension("wasm.bin"), &packed[..length])?)
}

struct Reorder {
    /// The old position of each of the module's own functions, in the new order.
    order: Vec<usize>,
    /// For each old index. The imported functions come first, and stay.
    new_index: Vec<u32>,
}

impl Reorder {
    fn by_likeness(bytes: &[u8]) -> Result<Self> {
        let (mut imported, mut bodies) = (0, Vec::new());
        for payload in Parser::new(0).parse_all(bytes) {
            match payload? {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        imported += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
                _ => {}
            }
        }
        let order = similar::order(&bodies);
        let mut new_index: Vec<u32> = (0..(imported + bodies.len()) as u32).collect();
        for (new, old) in order.iter().enumerate() {
            new_index[imported + old] = (imported + new) as u32;
        }
        Ok(Self { order, new_index })
    }
}

impl Reencode for Reorder {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, Error> {
        Ok(self.new_index[old as usize])
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: FunctionSectionReader<'_>,
    ) -> Result<(), Error> {
        let types: Vec<u32> = section.into_iter().collect::<Result<_, _>>()?;
        self.order.iter().for_each(|old| _ = functions.function(types[*old]));
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: CodeSectionReader<'_>,
    ) -> Result<(), Error> {
        let bodies: Vec<_> = section.into_iter().collect::<Result<_, _>>()?;
        let order = self.order.clone();
        order.into_iter().try_for_each(|old| self.parse_function_body(code, bodies[old].clone()))
    }

    fn parse_custom_section(
        &mut self,
        _: &mut Module,
        _: CustomSectionReader<'_>,
    ) -> Result<(), Error> {
        Ok(())
    }
}
