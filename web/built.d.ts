// What build.js and pack.js fill in, and the modules that wasm-bindgen writes.

/** The size of duckdb.bin. */
declare const PACKED_BYTES: number;
/** The name of the folder that holds this version of the site. */
declare const VERSION: string;
declare const FILES: { changing: string[]; namedByContent: string[] };
/** The source of the single file's worker. */
declare const WORKER: string;

declare module "*/vaultwright-page.js" {
  export default function start(): Promise<unknown>;
}

declare module "*/worker.js" {
  export default function start(options: { module_or_path: ArrayBuffer }): Promise<unknown>;
}
