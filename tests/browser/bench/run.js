// Times the canvas and a bare React Flow page in turns: node run.js [ROUNDS] [SIZE...]
import console from "node:console";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import process from "node:process";
import { setTimeout } from "node:timers/promises";
import { chromium } from "@playwright/test";
import { build } from "esbuild";
import sirv from "sirv";
import { boxInSvg, showSvg } from "./svg.js";
import { BOX_WIDTH, boxes, flowFile, modelFile } from "./vault.js";

/** @import { CDPSession, Page } from "@playwright/test" */
/** @typedef {{ x: number, y: number }} Point */

const [rounds = 1, ...asked] = process.argv.slice(2).map(Number);
const sizes = asked.length ? asked : [100, 500, 2000];
const STEPS = 20;

const server = createServer(sirv(process.env.VAULTWRIGHT_SITE ?? "../../../dist"));
await once(server.listen(0, "127.0.0.1"), "listening");
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const viewport = { width: 1280, height: 720 };

/** @param {Page} page */
const frame = (page) => page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))");

/** @type {Map<string, Record<string, number[]>>} */
const results = new Map();

/**
 * Records the main thread's processor time for each step: script, style, layout and paint.
 * Unlike the clock's time, that does not count waiting for the next frame.
 * @param {Page} page
 * @param {string} side
 * @param {string} job
 * @param {number} steps
 * @param {(tools: CDPSession) => Promise<unknown>} work
 */
async function time(page, side, job, steps, work) {
  // Playwright compiles its own script on first use, which is neither side's work.
  await page.waitForFunction("true");
  const tools = await page.context().newCDPSession(page);
  await tools.send("Performance.enable", { timeDomain: "threadTicks" });
  const spent = async () => (await tools.send("Performance.getMetrics")).metrics.find((it) => it.name === "TaskDuration").value;
  const before = await spent();
  await work(tools);
  await frame(page);
  const row = results.get(job) ?? {};
  (row[side] ??= []).push(((await spent()) - before) * 1000 / steps);
  results.set(job, row);
  await tools.detach();
}

/**
 * Sends one event, and waits until the page has taken it. Playwright's own mouse would also run
 * scripts in the page at each step of a drag.
 * @param {CDPSession} tools
 * @param {string} type
 * @param {Point} at
 */
const mouse = (tools, type, at, more = { button: "left", clickCount: 1 }) => tools.send("Input.dispatchMouseEvent", { type, ...at, ...more });

/** @type {Record<string, { by: number, act: (tools: CDPSession, from: Point) => Promise<void> }>} */
const gestures = {
  drag: {
    by: 5 * STEPS,
    async act(tools, { x, y }) {
      const at = (/** @type {number} */ step) => ({ x: x + 5 * step, y: y + 2 * step });
      await mouse(tools, "mousePressed", at(0));
      for (let step = 1; step <= STEPS; step++) await mouse(tools, "mouseMoved", at(step), { button: "left" });
      await mouse(tools, "mouseReleased", at(STEPS));
    },
  },
  pan: {
    by: -12 * STEPS,
    async act(tools, from) {
      for (let step = 0; step < STEPS; step++) await mouse(tools, "mouseWheel", from, { deltaX: 12, deltaY: 0 });
      await setTimeout(50);
    },
  },
};

/**
 * Drags a box and pans, and fails unless the box then is where that should have put it.
 * @param {Page} page
 * @param {string} side
 * @param {string} job
 * @param {() => Promise<Point & { width: number }>} locate
 */
async function handle(page, side, job, locate) {
  for (const [name, { by, act }] of Object.entries(gestures)) {
    const box = await locate();
    const from = { x: box.x + box.width / 2, y: box.y + box.width / 8 };
    await page.mouse.move(from.x, from.y);
    await frame(page);
    await time(page, side, `${name}, ${job}`, STEPS, (tools) => act(tools, from));
    const moved = (await locate()).x - box.x;
    if (Math.abs(moved - by) > Math.abs(by) / 4) throw new Error(`${side}, ${name}, ${job}: moved by ${moved}, not ${by}`);
    // Saving to the browser's storage follows a moment later, and is no part of the next gesture.
    await setTimeout(600);
  }
}

/**
 * The least that any page pays: it gets the same events, and changes one pixel for each.
 * @param {Point & { width: number, height: number }} stage
 * @param {string} job
 */
async function floor(stage, job) {
  const page = await plainPage(stage);
  await page.evaluate(() => {
    const main = globalThis.document.querySelector("main");
    const pixel = main.appendChild(Object.assign(globalThis.document.createElement("canvas"), { width: 1, height: 1 })).getContext("2d");
    main.onwheel = main.onpointermove = (event) => {
      event.preventDefault();
      pixel.fillRect(0, 0, 1, 1);
    };
  });
  const from = { x: stage.x + 250, y: stage.y + 120 };
  for (const [name, { act }] of Object.entries(gestures)) await time(page, "one pixel", `${name}, ${job}`, STEPS, (tools) => act(tools, from));
  await page.close();
}

/** @param {string} file */
async function ourPage(file) {
  const page = await browser.newPage({ viewport, bypassCSP: true, serviceWorkers: "block" });
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  await page.getByRole("button", { name: /^Start an empty model/ }).click();
  await page.locator(".canvas-stage canvas").first().waitFor();
  const dataTransfer = await page.evaluateHandle((text) => {
    const data = new globalThis.DataTransfer();
    data.items.add(new globalThis.File([text], "large.vault.yaml"));
    return data;
  }, file);
  const open = async () => {
    await page.evaluate((dataTransfer) => {
      const drop = new globalThis.DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
      globalThis.document.querySelector(".app").dispatchEvent(drop);
    }, dataTransfer);
    await page.waitForFunction("document.querySelector('.canvas-stage')?.boxOf?.('hub', 'thing_0')", null, { polling: 50 });
  };
  return { page, open };
}

const bundle = await build({
  entryPoints: ["peer.js"],
  bundle: true,
  minify: true,
  write: false,
  outdir: "out",
  define: { "process.env.NODE_ENV": '"production"' },
});

/**
 * A page whose `main` lies where our canvas does.
 * @param {Point & { width: number, height: number }} stage
 */
async function plainPage({ x, y, width, height }) {
  const page = await browser.newPage({ viewport, bypassCSP: true, serviceWorkers: "block" });
  await page.setContent(`<main style="position:absolute;overflow:hidden;left:${x}px;top:${y}px;width:${width}px;height:${height}px"></main>`);
  return page;
}

/** @param {number} size */
async function compare(size) {
  const all = boxes(size);
  const hubs = all.filter((it) => it.kind === "hub");
  const hub = hubs[Math.floor(hubs.length / 2 + Math.sqrt(hubs.length) / 2)];
  for (const view of ["all in view", "zoomed in"]) {
    const job = `${view}, ${size}`;
    const { page, open } = await ourPage(modelFile(all, true));
    const locate = () => page.evaluate(`document.querySelector('.canvas-stage').boxOf('hub', '${hub.name}')`);
    await time(page, "Vaultwright", `open, ${job}`, 1, async () => {
      await open();
      await frame(page);
      if (view === "zoomed in") await page.keyboard.press("Control+0");
    });
    // Saving to the browser's storage follows a moment later, and is no part of a drag.
    await page.waitForTimeout(600);
    const stage = await page.locator(".canvas-stage").boundingBox();
    if (view === "zoomed in") {
      const { x, y } = await locate();
      await page.mouse.move(stage.x + 9, stage.y + 9);
      await page.mouse.wheel(x - stage.x - 250, y - stage.y - 120);
      await page.waitForTimeout(200);
    }
    const svg = size >= 2000 && (await exported(page));
    const first = await locate();
    await handle(page, "Vaultwright", job, locate);
    await page.close();

    const zoom = first.width / BOX_WIDTH;
    const camera = { x: first.x - stage.x - hub.x * zoom, y: first.y - stage.y - hub.y * zoom, zoom };
    const peer = await plainPage(stage);
    for (const { path, text } of bundle.outputFiles) {
      await (path.endsWith(".css") ? peer.addStyleTag({ content: text }) : peer.addScriptTag({ content: text }));
    }
    const file = await peer.evaluateHandle((text) => text, flowFile(all));
    await time(peer, "React Flow", `open, ${job}`, 1, async () => {
      await peer.evaluate(([file, camera]) => globalThis.openFlow(file, camera), [file, camera]);
      await peer.waitForFunction("document.querySelector('.react-flow__edge')", null, { polling: 50 });
      await frame(peer);
    });
    await handle(peer, "React Flow", job, () => peer.locator(`[data-id="${hub.name}"]`).boundingBox());
    await peer.close();
    await floor(stage, job);

    if (svg) {
      const live = await plainPage(stage);
      await time(live, "SVG", `open, ${job}`, 1, () => live.evaluate(showSvg, { svg, camera }));
      await handle(live, "SVG", job, () => live.evaluate(boxInSvg, hub.name));
      await live.close();
    }
  }
  const { page, open } = await ourPage(modelFile(all, false));
  await time(page, "Vaultwright", `open and lay out, ${size}`, 1, open);
  await page.close();
}

/** @param {Page} page */
async function exported(page) {
  await page.keyboard.press("Control+k");
  await page.keyboard.type("as SVG");
  const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
  return readFile(await download.path(), "utf8");
}

try {
  for (let round = 0; round < rounds; round++) for (const size of sizes) await compare(size);
} finally {
  await browser.close();
  server.close();
}

const median = (/** @type {number[] | undefined} */ all) => all?.toSorted((one, other) => one - other)[all.length >> 1];
console.log("| job | Vaultwright, ms | React Flow, ms | ratio | one pixel, ms | live SVG, ms |\n|---|--:|--:|--:|--:|--:|");
for (const job of [...results.keys()].sort(new Intl.Collator("en", { numeric: true }).compare)) {
  const [ours, theirs, least, svg] = ["Vaultwright", "React Flow", "one pixel", "SVG"].map((side) => median(results.get(job)[side]));
  console.log(`| ${job} | ${ours.toFixed(1)} | ${theirs?.toFixed(1) ?? ""} | ${theirs ? (theirs / ours).toFixed(1) : ""} | ${least?.toFixed(1) ?? ""} | ${svg?.toFixed(1) ?? ""} |`);
}
