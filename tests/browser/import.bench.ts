import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, delimiter, resolve } from "node:path";
import { test } from "./fixture";

const ROUNDS = 5;
const TABLES = 830;

/** A SQL Server script: a third are code lists, a tenth are hubs, and the rest are their details. */
function generatedDump(): string {
  const name = (n: number): string => `Thing${n}${n % 3 === 1 ? "Type" : ""}`;
  const isHub = (n: number): boolean => n % 9 === 0;
  const table = (n: number): string => {
    const hubs = [Math.floor(n / 9), Math.floor(n / 40), Math.floor(n / 200)].map((hub) => hub * 9);
    const targets = n % 3 === 1 ? [] : [...new Set([...hubs.slice(0, n % 2 === 0 ? 3 : 1), n - (n % 3) + 1])].filter((it) => it < n);
    const key = isHub(n) || targets.length === 0 ? [n] : targets.slice(0, 2);
    const columns = [...new Set([...key, ...targets])].map((it) => `    [${name(it)}Id] [INT] NOT NULL,\n`);
    for (let at = 0; at < 2 + (n % 7); at++) columns.push(`    [RemarkNumber${at}] [NVARCHAR](60) NULL,\n`);
    const foreignKey = (to: number): string =>
      `ALTER TABLE [ods].[${name(n)}] WITH CHECK ADD CONSTRAINT [FK_${name(n)}_${name(to)}] FOREIGN KEY ([${name(to)}Id])
REFERENCES [ods].[${name(to)}] ([${name(to)}Id])\nON DELETE CASCADE\nGO\n
CREATE NONCLUSTERED INDEX [IX_${name(n)}_${name(to)}]\nON [ods].[${name(n)}] ([${name(to)}Id] ASC)\nGO\n`;
    return `CREATE TABLE [ods].[${name(n)}] (\n${columns.join("")}    [CreateDate] [DATETIME2] NOT NULL,
    CONSTRAINT [${name(n)}_PK] PRIMARY KEY CLUSTERED (${key.map((it) => `[${name(it)}Id] ASC`).join(", ")})
    WITH (PAD_INDEX = OFF, STATISTICS_NORECOMPUTE = OFF, IGNORE_DUP_KEY = OFF, ALLOW_ROW_LOCKS = ON, ALLOW_PAGE_LOCKS = ON) ON [PRIMARY]
) ON [PRIMARY]\nGO
ALTER TABLE [ods].[${name(n)}] ADD CONSTRAINT [${name(n)}_DF_CreateDate] DEFAULT (getutcdate()) FOR [CreateDate]\nGO
${targets.map(foreignKey).join("")}`;
  };
  return Array.from({ length: TABLES }, (_, n) => table(n)).join("\n");
}

function dumpFiles(generated: string): string[] {
  if (process.env.DUMP) return process.env.DUMP.split(delimiter);
  writeFileSync(generated, generatedDump());
  return [generated];
}

const median = (values: number[]): number => Math.round(values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN);

test("on the command line", () => {
  const info = test.info();
  const [files, model] = [dumpFiles(info.outputPath("dump.sql")), info.outputPath("dump.vault.yaml")];
  const cli = process.env.VAULTWRIGHT ?? resolve("../../target/release/vaultwright");
  let report = "";
  const times = Array.from({ length: ROUNDS }, () => {
    rmSync(model, { force: true });
    const start = performance.now();
    report = execFileSync(cli, ["import", "--suggest", "--out", model, ...files], { encoding: "utf8", maxBuffer: Infinity });
    return performance.now() - start;
  });
  console.log(report.match(/^(Read|Suggested) .*/gm)?.join("\n"));
  console.log(`Read, suggested, laid out and written in ${median(times)} ms`);
});

test("in the page", async ({ browser, site }, info) => {
  const files = dumpFiles(info.outputPath("dump.sql")).map((path) => [basename(path), readFileSync(path, "base64")] as const);
  // On a busy machine, processor time says more than the clock.
  const session = await browser.newBrowserCDPSession();
  const spent = async (): Promise<number> =>
    (await session.send("SystemInfo.getProcessInfo")).processInfo.reduce((sum, { cpuTime }) => sum + cpuTime * 1000, 0);
  const rounds: number[][] = [];
  for (let round = 0; round < ROUNDS; round++) {
    // A first visit each time: nothing is stored, fetched or compiled yet.
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, serviceWorkers: "block" });
    await page.goto(site);
    await page.locator(".start").waitFor();
    const dataTransfer = await page.evaluateHandle((files) => {
      const data = new DataTransfer();
      for (const [name, bytes] of files) data.items.add(new File([Uint8Array.from(atob(bytes), (it) => it.charCodeAt(0))], name));
      return data;
    }, files);
    const before = await spent();
    const steps = await page.locator(".app").evaluate(async (app, dataTransfer) => {
      const button = (text: string): HTMLElement | undefined =>
        [...document.querySelectorAll<HTMLElement>("dialog button")].find((it) => it.textContent === text);
      const frame = (): Promise<unknown> => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
      const timed = async (act: () => unknown, isDone: () => unknown): Promise<number> => {
        const start = performance.now();
        act();
        do await frame();
        while (!isDone());
        return performance.now() - start;
      };
      const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
      let frames = 0;
      return [
        await timed(() => app.dispatchEvent(drop), () => button("Suggest a vault")),
        await timed(() => button("Suggest a vault")?.click(), () => button("Add to the model")),
        // The vault is fitted to the screen in one frame, and drawn so in the next.
        await timed(() => button("Add to the model")?.click(), () => !button("Add to the model") && ++frames > 1),
      ];
    }, dataTransfer);
    rounds.push([...steps, steps.reduce((sum, step) => sum + step), (await spent()) - before]);
    await page.close();
  }
  const [read, suggested, drawn, all, used] = [0, 1, 2, 3, 4].map((at) => median(rounds.map((round) => round[at] ?? NaN)));
  console.log(`Read in ${read} ms, suggested in ${suggested} ms, laid out and drawn in ${drawn} ms`);
  console.log(`${all} ms in all, and ${used} ms of processor time`);
});
