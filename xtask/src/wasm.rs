//! Makes the page's WebAssembly smaller to fetch.

use std::convert::Infallible;
use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow};
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser,
    Payload, TypeRef,
};

use crate::{line, run};

const PAGE: &str = "vaultwright-page";

/// Replaces the page in `folder` by its first load, and a module of all that `later!` reaches.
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

/// Sorts the functions by name, and then drops the names. The instances of a generic function come
/// to stand within gzip's window of each other, which saves a tenth.
pub fn compact(file: &Path) -> Result<()> {
    let (bytes, mut module) = (fs::read(file)?, Module::new());
    Reorder::by_name(&bytes)?.parse_core_module(&mut module, Parser::new(0), &bytes)?;
    Ok(fs::write(file, module.finish())?)
}

struct Reorder {
    /// The old position of each of the module's own functions, in the new order.
    order: Vec<usize>,
    /// For each old index. The imported functions come first, and stay.
    new_index: Vec<u32>,
}

impl Reorder {
    fn by_name(bytes: &[u8]) -> Result<Self> {
        let (mut imported, mut names) = (0, Vec::new());
        for payload in Parser::new(0).parse_all(bytes) {
            match payload? {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        imported += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::FunctionSection(own) => names = vec![""; imported + own.count() as usize],
                Payload::CustomSection(section) => {
                    let KnownCustom::Name(parts) = section.as_known() else { continue };
                    for part in parts {
                        let Name::Function(functions) = part? else { continue };
                        for function in functions {
                            let function = function?;
                            names[function.index as usize] = function.name;
                        }
                    }
                }
                _ => {}
            }
        }
        let mut order: Vec<usize> = (0..names.len() - imported).collect();
        order.sort_by_key(|own| names[imported + own]);
        let mut new_index: Vec<u32> = (0..names.len() as u32).collect();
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
