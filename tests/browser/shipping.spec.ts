// The site and the single file, as they are released.
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { strFromU8, unzipSync } from "fflate";
import { firstLoad } from "./first-load";
import { downloaded, dropFile, expect, fromFileMenu, inspector, select, serve, SINGLE_FILE, SITE, startEmpty, startExample, test } from "./fixture";
import { add, connect, spot } from "./stage";

const press = (page: Page, name: string): Promise<void> => page.getByRole("button", { name, exact: true }).click();
const name = (page: Page) => inspector(page).getByLabel("Name", { exact: true });

/** Draws, hashes rows, and exports: this needs the page, its later module and its worker. */
async function mainJob(page: Page): Promise<void> {
  await startEmpty(page);
  await add(page, "Hub", await spot(page, 0.2, 0.15), "customer");
  await connect(page, ["hub", "customer"], await spot(page, 0.2, 0.6), "profile");
  await dropFile(page, "people.csv", "customer_no,city\nc-1,Oslo\n");
  await press(page, "Add rows");
  const digest = createHash("sha256").update("C-1").digest("hex").toUpperCase();
  await expect(page.getByRole("cell", { name: digest })).toBeVisible();
  await press(page, "Export SQL");
  const zip = unzipSync(await downloaded(page, () => press(page, "Download all as a zip")));
  expect(strFromU8(zip["load.sql"])).toContain("vault.sat_profile");
  await press(page, "Close");
}

async function rehearse(page: Page): Promise<void> {
  await fromFileMenu(page, "Open the example");
  await page.getByRole("tab", { name: "Rehearsal" }).click();
  await press(page, "Run");
  await expect(page.getByRole("group", { name: "Steps" }).getByRole("button")).toHaveCount(3, { timeout: 120_000 });
}

async function expectNotices(page: Page): Promise<void> {
  const opening = page.context().waitForEvent("page");
  await fromFileMenu(page, "Version and licences");
  const notices = await opening;
  for (const work of ["leptos 0.", "sha2 0.", "Lucide", "DuckDB-Wasm", "apache-arrow"]) {
    await expect.poll(async () => (await notices.locator("body").innerText()).includes(work), work).toBe(true);
  }
}

test.describe.configure({ timeout: 240_000 });

test("a first visit fetches under 1 MB, gzipped, and little more to edit entities", async ({ page }) => {
  const { editor, forms } = await firstLoad(page);
  expect(editor).toBeLessThan(1_000_000);
  expect(forms).toBeLessThan(150_000);
});

test("a panel whose code does not arrive says so, and shows once it does", async ({ page, context }) => {
  await startExample(page);
  await context.route("**/split_later.wasm*", (route) => route.fulfill({ status: 503 }));
  await page.getByRole("tab", { name: "SQL" }).click();
  await expect(page.getByText("could not be loaded")).toBeVisible();
  await select(page, "hub customer");
  await context.unrouteAll();
  await expect(page.getByRole("region", { name: "SQL of the selection" })).toContainText("hub_customer");
});

test("the main job and the rehearsal only read the site's own files", async ({ page }) => {
  const { address, asked, stop } = await serve(SITE);
  await page.goto(address);
  await mainJob(page);
  await rehearse(page);
  await expectNotices(page);
  stop();
  const start = `GET ${new URL(address).pathname}`;
  const isOwn = (request: string) => request.startsWith(start) && existsSync(join(SITE, request.slice(start.length)));
  // The browser looks for an icon for the text of the notices.
  expect(asked.filter((request) => !isOwn(request) && request !== "GET /favicon.ico")).toEqual([]);
});

test("the policy keeps the page and its workers from another origin", async ({ page, faults }) => {
  const other = await serve(SITE);
  await startExample(page);
  await rehearse(page);
  expect([faults, page.workers().length]).toEqual([[], 2]);
  const reach = (address: string) => fetch(address, { mode: "no-cors" }).then(() => "reached", () => "refused");
  const tries = [page.evaluate(reach, other.address), ...page.workers().map((it) => it.evaluate(reach, other.address))];
  expect(await Promise.all(tries)).toEqual(["refused", "refused", "refused"]);
  other.stop();
  expect(other.asked).toEqual([]);
  await page.close();
  faults.length = 0;
});

test("the single file works from the disk, with no request, and keeps the model but no rows", async ({ page, context }) => {
  await page.goto(SINGLE_FILE);
  const requests: string[] = [];
  context.on("request", (request) => requests.push(request.url()));
  await mainJob(page);
  await page.getByRole("tab", { name: "Rehearsal" }).click();
  await expect(page.getByText("This single file leaves out the rehearsal")).toBeVisible();
  await expect(page.getByText("Kept in this browser")).toBeVisible();
  expect(requests.filter((address) => !/^(blob|data):/.test(address))).toEqual([]);
  await page.reload();
  await select(page, "satellite profile");
  await page.getByRole("tab", { name: "Rows and hashes" }).click();
  await expect(page.getByText("Paste rows anywhere")).toBeVisible();
  await expectNotices(page);
});

test.describe("with its service worker", () => {
  test.use({ serviceWorkers: "allow" });

  const isKept = (page: Page) =>
    expect.poll(() => page.evaluate(() => navigator.serviceWorker.controller?.state), { timeout: 60_000 }).toBe("activated");

  test("the site works offline after one visit to its first screen", async ({ page }) => {
    const { address, stop } = await serve(SITE);
    await page.goto(address);
    await isKept(page);
    stop();
    await page.goto(`${address}index.html?from=bookmark`);
    await mainJob(page);
    await rehearse(page);
  });

  test("Chromium can install it as an app", async ({ page, context }) => {
    const session = await context.newCDPSession(page);
    expect((await session.send("Page.getAppManifest")).errors).toEqual([]);
    const { installabilityErrors } = await session.send("Page.getInstallabilityErrors");
    expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
  });

  test("an update leaves an open tab working, and a reload keeps its last edit", async ({ page }, info) => {
    const folder = info.outputPath("site");
    cpSync(SITE, folder, { recursive: true });
    const version = () => readdirSync(folder).filter((it) => it.startsWith("app-"))[0];
    const publish = (next: string) => {
      const old = version();
      for (const file of ["index.html", "service-worker.js", `${old}/site.js`].map((it) => join(folder, it))) {
        writeFileSync(file, readFileSync(file, "utf8").replaceAll(old, next));
      }
      renameSync(join(folder, old), join(folder, next));
      return page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
    };
    const kept = async () => (await page.evaluate(() => caches.keys())).map((it) => it.split(" ").at(-1));
    const { address, asked, stop } = await serve(folder);
    await page.goto(address);
    await isKept(page);
    await startExample(page);
    await select(page, "hub customer");

    await publish("app-second");
    await expect(page.getByText("A new version is ready")).toBeVisible({ timeout: 60_000 });
    // The server no longer has this tab's files, and the tab has not used these yet.
    await page.getByRole("tab", { name: "Rows and hashes" }).click();
    await expect(page.getByText(/^[0-9A-F]{64}$/).first()).toBeVisible();
    await name(page).fill("client");
    await page.reload();
    await select(page, "hub client");
    await expect(page.locator("script[src]")).toHaveAttribute("src", /app-second/);

    await publish("app-third");
    await expect.poll(kept, { timeout: 60_000 }).toEqual(["app-second", "app-third"]);
    expect(asked.filter((request) => request.endsWith("duckdb.bin"))).toHaveLength(1);
    stop();
  });
});
