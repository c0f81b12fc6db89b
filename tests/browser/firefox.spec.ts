// The main job in an ordinary Firefox. Playwright drives only its own build of it, so Puppeteer does.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { strFromU8, unzipSync } from "fflate";
import puppeteer, { type Page } from "puppeteer-core";
import { serve, SINGLE_FILE, SITE } from "./fixture";
import type { StageElement } from "./stage";

const test = base.extend<{ downloads: string; firefox: Page }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern to find dependencies.
  downloads: ({}, use, info) => use(info.outputPath("downloads")),
  firefox: async ({ downloads }, use, info) => {
    mkdirSync(downloads);
    const browser = await puppeteer.launch({
      browser: "firefox",
      executablePath: process.env.FIREFOX,
      defaultViewport: { width: 1280, height: 720 },
      extraPrefsFirefox: {
        "browser.download.dir": downloads,
        "browser.download.folderList": 2,
        "browser.download.alwaysOpenPanel": false,
      },
    });
    const [page, faults] = [await browser.newPage(), [] as string[]];
    page.on("pageerror", (fault) => faults.push(String(fault)));
    await use(page);
    await page.screenshot({ path: `${info.outputPath("last")}.png` });
    await browser.close();
    expect(faults).toEqual([]);
  },
});
test.skip(!process.env.FIREFOX, "Firefox is not installed");
test.describe.configure({ timeout: 240_000 });

const press = (page: Page, words: string): Promise<void> => page.locator(`button::-p-text(${words})`).click();
const shows = (page: Page, words: string): Promise<void> =>
  expect.poll(() => page.evaluate(() => document.body.innerText), { timeout: 90_000 }).toContain(words);

async function nameIt(page: Page, name: string): Promise<void> {
  await page.waitForSelector(".canvas-naming textarea:focus");
  await page.keyboard.type(`${name}\n`);
}

/** Draws with the pointer, pastes rows, exports, and finds it all again after a reload. */
async function mainJob(page: Page, downloads: string): Promise<void> {
  await press(page, "Start an empty model");
  await page.locator(".canvas-stage").click({ offset: { x: 150, y: 80 } });
  await page.keyboard.press("h");
  await nameIt(page, "customer");
  const hub = () => page.$eval(".canvas-stage", (stage) => (stage as StageElement).boxOf("hub", "customer"));
  await expect.poll(hub).not.toBeNull();
  const { x, y } = (await hub())!.handle;
  await page.mouse.move(Math.round(x), Math.round(y));
  await page.mouse.down();
  await page.mouse.move(Math.round(x) + 200, Math.round(y) + 120, { steps: 5 });
  await page.mouse.up();
  await nameIt(page, "profile");

  await page.evaluate(() => navigator.clipboard.writeText("customer_no\tcity\nc-1\tOslo\n"));
  await page.keyboard.down("Control");
  await page.keyboard.press("v");
  await page.keyboard.up("Control");
  await press(page, "Add rows");
  const digest = createHash("sha256").update("C-1").digest("hex").toUpperCase();
  await shows(page, digest);

  await press(page, "Export SQL");
  await press(page, "Download all as a zip");
  const zip = join(downloads, "Untitled-postgres.zip");
  await expect.poll(() => existsSync(zip) && statSync(zip).size).toBeGreaterThan(0);
  expect(strFromU8(unzipSync(readFileSync(zip))["load.sql"])).toContain("vault.sat_profile");

  await shows(page, "Kept in this browser");
  await page.reload();
  await shows(page, "profile");
  await press(page, "Rows and hashes");
  await shows(page, page.url().startsWith("file:") ? "Paste rows anywhere" : digest);
}

async function rehearse(page: Page): Promise<void> {
  await press(page, "File");
  await press(page, "Open the example");
  await shows(page, "customer_profile");
  await press(page, "Rehearsal");
  await press(page, "Run");
  await expect.poll(async () => (await page.$$("[aria-label=Steps] button")).length, { timeout: 120_000 }).toBe(3);
}

test("after one visit, the site does the main job and rehearses offline", async ({ firefox, downloads }) => {
  const { address, stop } = await serve(SITE);
  await firefox.goto(address);
  await expect.poll(() => firefox.evaluate(() => navigator.serviceWorker.controller?.state), { timeout: 60_000 }).toBe("activated");
  stop();
  await firefox.reload();
  await mainJob(firefox, downloads);
  await rehearse(firefox);
});

test("the single file does the main job", async ({ firefox, downloads }) => {
  await firefox.goto(SINGLE_FILE);
  await mainJob(firefox, downloads);
});
