import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { pathToFileURL } from "node:url";
import { test as base, expect, type Download, type Locator, type Page } from "@playwright/test";
import sirv from "sirv";

export { expect };

/** The site must work from any folder of a server, so the tests never serve it from the top. */
const FOLDER = "/some/folder";

export const SITE = process.env.VAULTWRIGHT_SITE ?? "../../dist";
export const SINGLE_FILE = pathToFileURL(process.env.VAULTWRIGHT_FILE ?? `${SITE}/vaultwright.html`).href;

/** Serves the files on a port of their own. `asked` lists each request that arrives. */
export async function serve(folder: string): Promise<{ address: string; asked: string[]; stop: () => void }> {
  const [files, asked] = [sirv(folder, { dev: true }), [] as string[]];
  const server = createServer((request, response) => {
    asked.push(`${request.method} ${request.url}`);
    if (!request.url?.startsWith(`${FOLDER}/`)) return void response.writeHead(404).end();
    request.url = request.url.slice(FOLDER.length);
    files(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}${FOLDER}/`;
  return { address, asked, stop: () => server.close().closeAllConnections() };
}

/**
 * `page` starts on the first screen. A page error, a breach of the content security policy, or a
 * request to another origin than the page's fails the test.
 */
export const test = base.extend<{ faults: string[] }, { site: string }>({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern to find dependencies.
    async ({}, use) => {
      const { address, stop } = await serve(SITE);
      await use(address);
      stop();
    },
    { scope: "worker" },
  ],
  baseURL: ({ site }, use) => use(site),
  faults: [
    async ({ context }, use) => {
      const faults: string[] = [];
      context.on("weberror", (fault) => faults.push(String(fault.error())));
      context.on("console", (line) => {
        if (/panicked|Content.Security.Policy/.test(line.text())) faults.push(line.text());
      });
      context.on("request", (request) => {
        const { protocol, origin } = new URL(request.url());
        const askers = [...context.pages(), ...context.serviceWorkers()];
        const isOwn = askers.some((asker) => asker.url().startsWith(origin));
        if (protocol.startsWith("http") && !isOwn && !request.isNavigationRequest()) faults.push(request.url());
      });
      // A test cannot answer the system's file dialogs, so the page falls back on downloads.
      await context.addInitScript("window.showSaveFilePicker = window.showOpenFilePicker = undefined");
      await use(faults);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
  page: async ({ page, faults }, use) => {
    await page.goto("./");
    expect(faults).toEqual([]);
    await use(page);
  },
});

async function start(page: Page, choice: RegExp): Promise<void> {
  await page.locator(".app").waitFor();
  await page.getByRole("button", { name: choice }).click();
  await page.locator(".workspace").waitFor();
}

export const startEmpty = (page: Page): Promise<void> => start(page, /^Start an empty model/);
export const startExample = (page: Page): Promise<void> => start(page, /^Explore the example/);

export const dropFile = (page: Page, name: string, text: string): Promise<void> => dropFiles(page, { [name]: text });

/** Drops files on the page, each given by its name and its text. */
export async function dropFiles(page: Page, texts: Record<string, string>): Promise<void> {
  const dataTransfer = await page.evaluateHandle((files) => {
    const data = new DataTransfer();
    for (const [name, text] of files) data.items.add(new File([text], name));
    return data;
  }, Object.entries(texts));
  await page.locator(".app").dispatchEvent("drop", { dataTransfer });
}

export async function openModel(page: Page, yaml: string): Promise<void> {
  await dropFile(page, "test.vault.yaml", yaml);
  await expect(page.getByRole("status").filter({ hasText: "Opened test.vault.yaml" })).toBeVisible();
  await page.getByRole("button", { name: "Dismiss" }).last().click();
}

/** The file that `action` makes the page download. */
export async function downloaded(page: Page, action: () => Promise<unknown>): Promise<Buffer> {
  const waiting: Promise<Download> = page.waitForEvent("download");
  await action();
  return readFile(await (await waiting).path());
}

/** The model's file, as saving writes it. */
export async function modelText(page: Page): Promise<string> {
  return String(await downloaded(page, () => page.keyboard.press("ControlOrMeta+s")));
}

export const inspector = (page: Page): Locator => page.getByRole("region", { name: "Inspector" });

export async function fromFileMenu(page: Page, title: string): Promise<void> {
  await page.getByRole("button", { name: "File", exact: true }).click();
  await page.getByRole("menuitem", { name: title }).click();
}

/** Selects an entity in the outline, by its kind and name: `hub customer`. */
export async function select(page: Page, entity: string): Promise<void> {
  await page.getByRole("tab", { name: "Outline" }).click();
  const name = new RegExp(`^${entity}( |$)`);
  await page.getByRole("list", { name: "Outline" }).getByRole("button", { name }).click();
}
