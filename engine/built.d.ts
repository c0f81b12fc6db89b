/** The size of duckdb.bin, which build.js fills in. */
declare const PACKED_BYTES: number;
