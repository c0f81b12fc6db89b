// What a keystroke in the inspector costs the page's thread, with 2,000 entities and their findings.
import { expect, inspector, openModel, select, test } from "./fixture";

const CONCEPTS = 400;
const KEYSTROKES = 41;

/** Each concept has a table, a hub, a link to another, and three satellites of six attributes. */
function largeModel(): string {
  const concepts = [...Array(CONCEPTS).keys()];
  const groups = ["a", "b", "c"];
  const attributes = (group: string) => [1, 2, 3, 4, 5, 6].map((number) => `${group}${number}`);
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

test("keystrokes at 2,000 entities", async ({ page, context }) => {
  await openModel(page, largeModel());
  await expect(page.getByText("Kept in this browser")).toBeVisible();
  const session = await context.newCDPSession(page);
  // The thread's own time, which other programs on the machine do not add to.
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const busy = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? NaN);
  };
  for (const [entity, label] of [
    ["satellite a1", "Attribute 1 name"],
    ["satellite b1", "Description"],
    ["hub h1", "Name"],
  ]) {
    await select(page, entity);
    await inspector(page).getByLabel(label, { exact: true }).click();
    await page.waitForTimeout(1000);
    const times: number[] = [];
    for (let count = 0; count < KEYSTROKES; count++) {
      const before = await busy();
      await page.keyboard.press(count % 8 < 4 ? "x" : "Backspace");
      await page.waitForTimeout(100);
      times.push((await busy()) - before);
    }
    times.sort((a, b) => a - b);
    const at = (share: number) => times[Math.floor(share * KEYSTROKES)].toFixed(1);
    console.log(`${entity}, ${label}: median ${at(0.5)} ms, nine in ten under ${at(0.9)} ms`);
  }
});
