// From CSV bytes to one hash key and one hashdiff a row: the page's worker beside Papa Parse with
// hash-wasm. Each side has one worker, gets the same blob and follows the portable recipe.
import { readFile } from "node:fs/promises";
import { expect, test } from "./fixture";

const ROWS = Number(process.env.ROWS ?? 1_000_000);
const ROUNDS = Number(process.env.ROUNDS ?? 3);
const PEERS = ["papaparse/papaparse.min.js", "hash-wasm/dist/index.umd.min.js"];
const TEXTS = ["name", "street", "city", "mail", "note"];

const model = (algorithm: string): string => `
format: 1
name: Benchmark
settings: {algorithm: ${algorithm}}
sources:
  - name: s
    tables:
      - name: t
        columns: [{name: id}, ${TEXTS.map((name) => `{name: ${name}}`).join(", ")},
          {name: count, type: integer}, {name: amount, type: "decimal(12,2)"},
          {name: day, type: date}, {name: seen, type: timestamp}]
hubs: [{name: h, key: [id], from: [{table: s.t, key: [id]}]}]
satellites: [{name: d, hub: h, from: s.t, attributes: [${TEXTS.join(", ")}, count, amount, day, seen]}]
`;

interface Job {
  blob: Blob;
  rows: number;
  algorithm: string;
  /** The rows whose digests are sent back. */
  checked: number[];
}
interface Hasher {
  init(): Hasher;
  update(text: string): Hasher;
  digest(form: "binary"): Uint8Array;
}
declare const hashwasm: Record<"createSHA256" | "createMD5", () => Promise<Hasher>>;
declare const Papa: { parse(text: string, options: object): { data: string[][] } };
declare global {
  var csv: Blob;
}

function makeCsv({ rows, words, texts }: { rows: number; words: number; texts: string[] }): number {
  const vocabulary = ["Ada", "north", "Köln", "mill", "river", "oak", "Lane", "east", "harbour"];
  let seed = 1;
  const next = (below: number): number => (seed = (seed * 48271) % 2147483647) % below;
  const two = (below: number): string => String(1 + next(below)).padStart(2, "0");
  const text = (): string => Array.from({ length: words }, () => vocabulary[next(9)]).join(" ");
  const pool = Array.from({ length: 5000 }, text);
  const parts = [new Blob([`id,${texts.join()},count,amount,day,seen\n`])];
  for (let start = 0; start < rows; start += 10_000) {
    const lines = Array.from({ length: Math.min(10_000, rows - start) }, (_, at) => {
      const cells = texts.map(() => (next(50) === 0 ? "" : pool[next(5000)]));
      const day = `20${two(24)}-${two(12)}-${two(28)}`;
      const typed = [next(1000), `${next(9999)}.${two(99)}`, day, `${day} ${two(23)}:${two(59)}:${two(59)}`];
      return `c-${start + at},${cells.join()},${typed.join()}\n`;
    });
    parts.push(new Blob([lines.join("")]));
  }
  globalThis.csv = new Blob(parts);
  return globalThis.csv.size;
}

/** The peer's worker. It trusts its input, where Vaultwright checks each value against its type. */
function peer(): void {
  const special = /[~|^]/;
  const escape = (text: string): string =>
    special.test(text) ? text.replaceAll("~", "~0").replaceAll("|", "~1").replaceAll("^", "~2") : text;
  const isNull = (cell: string): boolean => cell === "" || cell === "NULL";
  const upper = (text: string): string =>
    /^[ -~]*$/.test(text) ? text.toUpperCase() : text.replace(/[a-z]+/g, (run) => run.toUpperCase());
  const spell = (cell: string, column: number): string => {
    if (isNull(cell)) return "^^";
    if (column <= 5) return escape(cell);
    if (column === 7) return cell.endsWith("0") ? cell.replace(/\.?0+$/, "") : cell;
    return column === 9 ? `${cell}.000000` : cell;
  };
  onmessage = async ({ data: { blob, rows, algorithm, checked } }: MessageEvent<Job>) => {
    const hasher = await hashwasm[algorithm === "md5" ? "createMD5" : "createSHA256"]();
    const size = algorithm === "md5" ? 16 : 32;
    const digests = new Uint8Array(rows * 2 * size);
    let done = -1;
    const chunk = ({ data }: { data: string[][] }): void => {
      for (const cells of data) {
        if (cells.length < 10 || done++ < 0) continue;
        const key = escape(upper(cells[0].trim()));
        let input = spell(cells[1], 1);
        for (let column = 2; column < 10; column++) input += "||" + spell(cells[column], column);
        while (isNull(cells[9]) && input.endsWith("||^^")) input = input.slice(0, -4);
        if (!isNull(key)) digests.set(hasher.init().update(key).digest("binary"), (done - 1) * 2 * size);
        digests.set(hasher.init().update(input).digest("binary"), (done * 2 - 1) * size);
      }
    };
    const hex = (at: number): string =>
      Array.from(digests.subarray(at * size, (at + 1) * size), (byte) => byte.toString(16).padStart(2, "0")).join("").toUpperCase();
    // Papa Parse would cut a blob's characters in two, so it gets decoded text, piece by piece.
    const reader = blob.stream().pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      const end = piece.value.lastIndexOf("\n") + 1;
      if (end > 0) chunk(Papa.parse(rest + piece.value.slice(0, end), { delimiter: ",", newline: "\n" }));
      rest = end > 0 ? piece.value.slice(end) : rest + piece.value;
    }
    postMessage(checked.map((row) => [hex(row * 2), hex(row * 2 + 1)]));
  };
}

/** See web/host.js. */
declare const vaultwright: { startWorker(): Worker };

interface Run {
  milliseconds: number;
  digests: string[][];
}

async function runPeer({ source, ...job }: Omit<Job, "blob"> & { source: string }): Promise<Run> {
  const worker = new Worker(URL.createObjectURL(new Blob([source])));
  const answer = (asked: Job): Promise<string[][]> =>
    new Promise((resolve) => {
      worker.onmessage = (event: MessageEvent<string[][]>) => resolve(event.data);
      worker.postMessage(asked);
    });
  await answer({ ...job, blob: new Blob([]), checked: [] });
  const start = performance.now();
  const digests = await answer({ ...job, blob: csv });
  const milliseconds = performance.now() - start;
  worker.terminate();
  return { milliseconds, digests };
}

async function runOurs({ model, checked }: { model: string; checked: number[] }): Promise<Run> {
  interface Message {
    Done?: { outcome: { Ok: string } };
  }
  const worker = vaultwright.startWorker();
  await new Promise((loaded) => (worker.onmessage = loaded));
  const ask = (kind: string, job: unknown, blobs: Blob[]): Promise<string> =>
    new Promise((resolve) => {
      worker.onmessage = ({ data }: MessageEvent<Message>) => {
        if (data.Done) resolve(data.Done.outcome.Ok);
      };
      const Start = { id: 1, kind: `vaultwright_worker::lab::${kind}`, job: JSON.stringify(job), blobs };
      worker.postMessage({ Start });
    });
  const start = performance.now();
  await ask("Open", { model, table: "s.t", trial_key: [], content: 1, options: {} }, [csv]);
  const milliseconds = performance.now() - start;
  const lines = JSON.parse(await ask("Lines", checked, [])) as { digests: { Ok: string }[] }[];
  worker.terminate();
  return { milliseconds, digests: lines.map((line) => line.digests.map((digest) => digest.Ok)) };
}

for (const [shape, words] of [["narrow", 1], ["wide", 9]] as const) {
  test(`${shape} rows`, async ({ page, browser }) => {
    const session = await browser.newBrowserCDPSession();
    /** With the processor time of all the browser's processes, which a busy machine bends less. */
    const timed = async (run: () => Promise<Run>): Promise<Run & { processor: number }> => {
      const spent = async (): Promise<number> =>
        (await session.send("SystemInfo.getProcessInfo")).processInfo.reduce((sum, it) => sum + it.cpuTime * 1000, 0);
      const before = await spent();
      return { ...(await run()), processor: (await spent()) - before };
    };
    const libraries = await Promise.all(PEERS.map((path) => readFile(`hashing-peers/node_modules/${path}`, "utf8")));
    const source = `${libraries.join(";\n")};\n(${peer.toString()})();`;
    const bytes = await page.evaluate(makeCsv, { rows: ROWS, words, texts: TEXTS });
    const checked = Array.from({ length: 1000 }, (_, at) => Math.floor(((ROWS - 1) * at) / 999));
    for (const algorithm of ["sha256", "md5"]) {
      const rounds: (Run & { processor: number })[][] = [];
      for (let round = 0; round < ROUNDS; round++) {
        const ours = await timed(() => page.evaluate(runOurs, { model: model(algorithm), checked }));
        const theirs = await timed(() => page.evaluate(runPeer, { source, rows: ROWS, algorithm, checked }));
        expect(ours.digests).toEqual(theirs.digests);
        rounds.push([ours, theirs]);
      }
      const report = (measure: "milliseconds" | "processor"): string => {
        const [ours, theirs] = [0, 1].map((side) => Math.min(...rounds.map((round) => round[side][measure])));
        return `${ours.toFixed(0)} ms against ${theirs.toFixed(0)} ms, ${(theirs / ours).toFixed(1)}x`;
      };
      console.log(`${shape} (${(bytes / ROWS).toFixed(0)} bytes), ${algorithm}: ${report("milliseconds")}; processor ${report("processor")}`);
    }
  });
}
