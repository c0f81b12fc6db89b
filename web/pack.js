// `node pack.js BUILT SITE` makes the site, and the single file in it, from what Trunk has built.

import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

/** @typedef {Record<string, string | Buffer>} Files */

const [built, site] = process.argv.slice(2);
for (const source of ["packed.js", "service-worker.js", "single", "site.js"]) {
  cpSync(source, join(built, source), { recursive: true });
}

/** @param {string} name */
const read = (name) => readFileSync(join(built, name));
/** @param {string[]} names */
const files = (names) => Object.fromEntries(names.map((name) => [name, read(name)]));
/** @param {string} folder */
const namesIn = (folder) => readdirSync(join(built, folder)).filter((name) => !name.startsWith(".")).sort();
/** @param {(string | Buffer)[]} contents */
const digest = (contents) => contents.reduce((sum, it) => sum.update(it), createHash("sha256")).digest();
/** @param {(string | Buffer)[]} contents */
const stamp = (contents) => digest(contents).toString("hex").slice(0, 12);

/**
 * @param {string} entry
 * @param {Record<string, unknown>} constants
 * @param {import("esbuild").BuildOptions} [options]
 */
function bundle(entry, constants, options) {
  const define = Object.fromEntries(Object.entries(constants).map(([name, it]) => [name, JSON.stringify(it)]));
  const { outputFiles } = buildSync({
    entryPoints: [join(built, entry)],
    bundle: true,
    minify: true,
    format: "esm",
    define,
    external: ["./engine/engine.js"],
    // wasm-bindgen lists the splitter's module once for each part.
    logOverride: { "duplicate-object-key": "silent" },
    ...options,
    write: false,
  });
  return outputFiles[0].text;
}

/**
 * Fails if index.html has changed so that something is no longer there.
 * @param {string} html
 * @param {[RegExp, string][]} changes
 */
function changed(html, changes) {
  for (const [pattern, replacement] of changes) {
    if (!pattern.test(html)) throw new Error(`index.html has no ${pattern}`);
    html = html.replace(pattern, () => replacement);
  }
  return html;
}

const SHEETS = /<link rel="stylesheet" href="\.\/([^"]+)"\/>\s*/g;
const [SCRIPT, ICON] = [/<script .*<\/script>/, /(?<=rel="icon" href=")[^"]+/];
const html = String(read("index.html"));
const page = html.replace(SHEETS, "");
writeFileSync(join(built, "style.css"), [...html.matchAll(SHEETS)].map(([, name]) => read(name)).join(""));
const style = bundle("style.css", {}, { format: undefined });
const programs = files(namesIn(".").filter((name) => name.endsWith(".wasm.bin")));
const NOTICES = "notices/notices.txt";

/**
 * @param {string} folder
 * @param {Files} contents
 */
const within = (folder, contents) =>
  Object.fromEntries(Object.entries(contents).map(([name, it]) => [`${folder}/${name}`, it]));

/** Each version has a folder of its own, so no cache can mix two. The engine changes more seldom. */
function siteFiles() {
  const engine = Object.fromEntries(namesIn("engine").map((name) => [name, read(`engine/${name}`)]));
  const engineFolder = `engine-${stamp(Object.values(engine))}`;
  const unpacking = { inject: [join(built, "packed.js")] };
  const app = {
    ...programs,
    ...files([NOTICES]),
    "style.css": style,
    "worker_loader.js": bundle("worker_loader.js", {}, unpacking),
    "engine/engine.js": `export * from "../../${engineFolder}/engine.js";`,
  };
  const top = files(["icon.svg", "manifest.json", "vault.schema.json"]);
  const scripts = [bundle("site.js", {}, unpacking), bundle("service-worker.js", {})];
  const VERSION = `app-${stamp([page, ...scripts, ...Object.values({ ...app, ...top })])}`;
  const head = `<link rel="stylesheet" href="./${VERSION}/style.css" />
    <link rel="manifest" href="./manifest.json" />
    <link rel="preload" href="./${VERSION}/vaultwright-page_bg.wasm.bin" as="fetch" crossorigin />
    <script type="module" src="./${VERSION}/site.js"></script>`;
  const named = {
    ...within(VERSION, { ...app, "site.js": bundle("site.js", { VERSION }, unpacking) }),
    ...within(engineFolder, engine),
  };
  const FILES = { changing: ["./", ...Object.keys(top)], namedByContent: Object.keys(named) };
  const serviceWorker = bundle("service-worker.js", { VERSION, FILES });
  return { ...named, ...top, "index.html": changed(page, [[SCRIPT, head]]), "service-worker.js": serviceWorker };
}

function singleFile() {
  const nowhere = { "import.meta.url": "file:///" };
  const WORKER = bundle("single/worker.js", nowhere, { format: "iife" });
  const script = bundle("single/start.js", { ...nowhere, WORKER }, { inject: [join(built, "single/embedded.js")] });
  /** @param {string} text */
  const allow = (text) => `'sha256-${digest([text]).toString("base64")}'`;
  const embedded = Object.entries({ ...programs, [NOTICES]: gzipSync(read(NOTICES)) }).map(([name, packed]) => {
    const address = `data:;base64,${packed.toString("base64")}`;
    return `<script type="text/plain" id="${basename(name, ".bin")}">${address}</script>\n`;
  });
  return changed(page, [
    [/script-src 'self'/, `script-src ${allow(script)}`],
    [/style-src 'self'/, `style-src ${allow(style)}`],
    [/'self'/g, "data:"],
    [/worker-src data:/, "worker-src"],
    [ICON, `data:image/svg+xml;base64,${read("icon.svg").toString("base64")}`],
    [SCRIPT, `<style>${style}</style>\n<script type="module">${script}</script>`],
    [/<\/body>(?=\s*<\/html>\s*$)/, `${embedded.join("")}</body>`],
  ]);
}

const all = { ...siteFiles(), "vaultwright.html": singleFile() };
rmSync(site, { recursive: true, force: true });
for (const [name, content] of Object.entries(all)) {
  mkdirSync(dirname(join(site, name)), { recursive: true });
  writeFileSync(join(site, name), content);
}
