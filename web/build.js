// Writes the engine into public/engine, from where the page's build copies it.

import { copyFile, readFile, writeFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const FROM = "node_modules/@duckdb/duckdb-wasm/dist";
const TO = "../public/engine";

// Packed here, so that it is small on any server. One that saw `.gz` might unpack it on the way.
const packed = gzipSync(await readFile(`${FROM}/duckdb-eh.wasm`));
await writeFile(`${TO}/duckdb.bin`, packed);
await copyFile(`${FROM}/duckdb-browser-eh.worker.js`, `${TO}/duckdb.worker.js`);
await build({
  entryPoints: ["engine.js"],
  outdir: TO,
  bundle: true,
  minify: true,
  format: "esm",
  define: { PACKED_BYTES: String(packed.length) },
});
