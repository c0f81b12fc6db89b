/** @typedef {{ kind: string, name: string, x: number, y: number, height: number, targets: string[] }} Box */

export const BOX_WIDTH = 176;

/**
 * Hubs in a screen-shaped grid, each with three satellites and a link to a hub before it.
 * @param {number} count
 * @returns {Box[]}
 */
export function boxes(count) {
  const across = Math.round(Math.sqrt(count / 5));
  return Array.from({ length: count / 5 }, (_, hub) => {
    const [x, y] = [(hub % across) * 792, Math.floor(hub / across) * 400];
    const partner = hub === 0 ? 1 : hub % across ? hub - 1 : hub - across;
    const satellite = (/** @type {number} */ index) => {
      const name = `details_${hub}_${index}`;
      return { kind: "satellite", name, x: x + index * 264, y: y + 160, height: 140, targets: [`thing_${hub}`] };
    };
    return [
      { kind: "hub", name: `thing_${hub}`, x: x + 264, y, height: 80, targets: [] },
      { kind: "link", name: `tie_${hub}`, x, y, height: 48, targets: [`thing_${hub}`, `thing_${partner}`] },
      ...[0, 1, 2].map(satellite),
    ];
  }).flat();
}

/**
 * @param {Box[]} all
 * @param {boolean} isPlaced
 */
export function modelFile(all, isPlaced) {
  const bodies = {
    hub: () => "key: [number]",
    link: (/** @type {Box} */ it) => `ends: [${it.targets.map((hub) => `{hub: ${hub}}`).join(", ")}]`,
    satellite: (/** @type {Box} */ it) =>
      `hub: ${it.targets[0]}, attributes: [${["title", "state", "size", "owner"].map((name) => name + it.name.at(-1)).join(", ")}]`,
  };
  const sections = Object.entries(bodies).map(([kind, body]) => ({ kind, body, own: all.filter((it) => it.kind === kind) }));
  const lines = sections.flatMap(({ kind, body, own }) => [`${kind}s:`, ...own.map((it) => `  - {name: ${it.name}, ${body(it)}}`)]);
  const places = sections.flatMap(({ kind, own }) => [`    ${kind}s:`, ...own.map((it) => `      ${it.name}: [${it.x}, ${it.y}]`)]);
  return ["format: 1", "name: Large", ...lines, ...(isPlaced ? ["diagrams:", "  - name: Overview", ...places] : [])].join("\n");
}

/** @param {Box[]} all */
export function flowFile(all) {
  return JSON.stringify({
    nodes: all.map(({ name, x, y, height }) => ({ id: name, position: { x, y }, width: BOX_WIDTH, height, data: { label: name } })),
    edges: all.flatMap(({ name, targets }) => targets.map((source) => ({ id: `${source}>${name}`, source, target: name }))),
  });
}
