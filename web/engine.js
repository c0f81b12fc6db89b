// DuckDB-Wasm in a worker of its own, as the rehearsal needs it.

import { AsyncDuckDB, VoidLogger } from "@duckdb/duckdb-wasm";
import { confinedWorker } from "./host.js";

/** No extension is fetched, no address is read, and no query can change that. */
const CONFINED = `
  SET autoinstall_known_extensions = false;
  SET autoload_known_extensions = false;
  SET allowed_directories = ['rows/'];
  SET enable_external_access = false;
  SET lock_configuration = true`;

/** @param {string} name */
const beside = (name) => new URL(name, import.meta.url).href;

export class Engine {
  /** The share of the program that has arrived, from 0 to 1. */
  arrived = 0;
  #stopping = new AbortController();
  /** @type {Promise<never>} */
  #stopped = new Promise((_, reject) => {
    this.#stopping.signal.onabort = () => reject(new Error("The engine has stopped."));
  });
  #worker = confinedWorker(`importScripts(${JSON.stringify(beside("duckdb.worker.js"))})`);
  #database = new AsyncDuckDB(new VoidLogger(), this.#worker);
  #started = this.#start();
  /** @type {import("@duckdb/duckdb-wasm").AsyncDuckDBConnection | undefined} */
  #connection;

  async #start() {
    this.#worker.addEventListener("error", () => this.stop());
    const response = await fetch(beside("duckdb.bin"), { signal: this.#stopping.signal });
    if (!response.ok || !response.body) throw new Error(`duckdb.bin: ${response.status}`);
    /** @type {TransformStream<BufferSource, BufferSource>} */
    const counter = new TransformStream({
      transform: (piece, next) => {
        this.arrived += piece.byteLength / PACKED_BYTES;
        next.enqueue(piece);
      },
    });
    const bytes = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
    const headers = { "content-type": "application/wasm" };
    const program = URL.createObjectURL(await new Response(bytes, { headers }).blob());
    await this.#database.instantiate(program);
    URL.revokeObjectURL(program);
  }

  /**
   * A worker that was ended answers nothing, so whatever waits for it must fail instead.
   * @template T
   * @param {Promise<T>} answer
   */
  #unlessStopped(answer) {
    return Promise.race([this.#stopped, answer]);
  }

  /** Starts on an empty database. */
  reset() {
    const reopen = async () => {
      await this.#connection?.close();
      await this.#database.dropFiles();
      await this.#database.open({});
      this.#connection = await this.#database.connect();
      await this.#connection.query(CONFINED);
    };
    return this.#unlessStopped(this.#started.then(reopen));
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  put(name, text) {
    return this.#unlessStopped(this.#database.registerFileText(name, text));
  }

  /**
   * The rows as JSON. A cell that is not text is null.
   * @param {string} sql
   */
  async run(sql) {
    if (!this.#connection) throw new Error("The engine has not started.");
    const table = await this.#unlessStopped(this.#connection.query(sql));
    const columns = table.schema.fields.map((_, at) => table.getChildAt(at));
    /** @param {unknown} cell */
    const text = (cell) => (typeof cell === "string" ? cell : null);
    const rows = Array.from({ length: table.numRows }, (_, row) =>
      columns.map((column) => text(column?.get(row))),
    );
    return JSON.stringify(rows);
  }

  stop() {
    this.#stopping.abort();
    this.#worker.terminate();
  }
}

export const start = () => new Engine();
