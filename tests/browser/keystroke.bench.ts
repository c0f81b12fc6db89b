// What an edit costs the page's thread, findings, layout and paint included.
import type { Page } from "@playwright/test";
import { expect, inspector, openModel, select, test } from "./fixture";
import { stage } from "./stage";

const MODELS = [
  { title: "2,000 entities", concepts: 400, width: 6, edits: 24 },
  { title: "20,000 entities", concepts: 4000, width: 6, edits: 8 },
  { title: "1,000 columns", concepts: 3, width: 1000, edits: 16 },
];

/** Each concept has a table, a hub, a link to another, and three satellites of `width` attributes. */
function largeModel(count: number, width: number): string {
  const concepts = [...Array(count).keys()];
  const groups = ["a", "b", "c"];
  const attributes = (group: string) => [...Array(width).keys()].map((number) => `${group}${number + 1}`);
  const columns = ["own_no", "other_no", ...groups.flatMap(attributes)].map((name) => ({ name }));
  const other = (index: number) => `h${index === 0 ? 2 : Math.floor(index / 2)}`;
  return JSON.stringify({
    format: 1,
    sources: [{ name: "s", tables: concepts.map((index) => ({ name: `t${index}`, columns })) }],
    hubs: concepts.map((index) => ({
      name: `h${index}`,
      key: [`h${index}_no`],
      from: [{ table: `s.t${index}`, key: ["own_no"] }],
    })),
    links: concepts.map((index) => ({
      name: `l${index}`,
      ends: [{ hub: `h${index}` }, { hub: other(index) }],
      from: [{ table: `s.t${index}`, keys: { [`h${index}`]: ["own_no"], [other(index)]: ["other_no"] } }],
    })),
    satellites: concepts.flatMap((index) =>
      groups.map((group) => ({
        name: `${group}${index}`,
        hub: `h${index}`,
        from: `s.t${index}`,
        attributes: attributes(group),
      })),
    ),
  });
}

const field = (entity: string, label: string) => async (page: Page) => {
  await select(page, entity);
  await inspector(page).getByLabel(label, { exact: true }).click();
};
const box = async (page: Page) => {
  await select(page, "satellite c1");
  await stage(page).focus();
};
const deleted = async (page: Page) => {
  await box(page);
  await page.keyboard.press("Delete");
};
const text = async (page: Page) => {
  await page.getByRole("tab", { name: "Text" }).click();
  await page.getByLabel("The model's file").click();
};
const TYPING = ["x", "x", "Backspace", "Backspace"];

/** Where to put the focus, and the keys to press there in turn. */
const JOBS: Record<string, [(page: Page) => Promise<void>, string[]]> = {
  "type an attribute's name": [field("satellite a1", "Attribute 1 name"), TYPING],
  "type a description": [field("satellite b1", "Description"), TYPING],
  "type a hub's name": [field("hub h1", "Name"), TYPING],
  "move a box": [box, ["ArrowRight"]],
  "undo or redo a deletion": [deleted, ["ControlOrMeta+z", "ControlOrMeta+y"]],
  "type in the text view": [text, TYPING],
};

for (const { title, concepts, width, edits } of MODELS) {
  test(title, async ({ page, context }) => {
    await openModel(page, largeModel(concepts, width));
    const session = await context.newCDPSession(page);
    // The thread's own time, which other programs on the machine add little to.
    await session.send("Performance.enable", { timeDomain: "threadTicks" });
    const busy = async () => {
      const { metrics } = await session.send("Performance.getMetrics");
      return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? NaN);
    };
    const time = async (work: () => Promise<void>) => {
      const before = await busy();
      await work();
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
      return (await busy()) - before;
    };
    for (const [job, [focus, keys]] of Object.entries(JOBS)) {
      await focus(page);
      await expect(page.getByText("Kept in this browser")).toBeVisible();
      const times: number[] = [];
      for (let count = 0; count < edits; count++) times.push(await time(() => page.keyboard.press(keys[count % keys.length])));
      const pause = await time(() => page.waitForTimeout(1500));
      times.sort((a, b) => a - b);
      const at = (share: number) => times[Math.floor(share * edits)].toFixed(1);
      console.log(`${title}, ${job}: median ${at(0.5)} ms, nine in ten under ${at(0.9)} ms; ${pause.toFixed(0)} ms in the pause after`);
    }
  });
}
