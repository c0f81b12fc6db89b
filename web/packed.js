// The build gzips each WebAssembly file as NAME.wasm.bin: smaller than a server would make it, and
// on any server. One that saw `.gz` might unpack it on the way.

/**
 * @param {Response} packed
 * @param {string} type
 */
export function unpacked(packed, type = "application/wasm") {
  if (!packed.ok) throw new Error(`${packed.url}: ${packed.status}`);
  return new Response(packed.body?.pipeThrough(new DecompressionStream("gzip")), { headers: { "content-type": type } });
}

/**
 * Stands in for `fetch` in the loaders that the build tools write.
 * @param {URL} address
 */
export const fetch = async (address) => unpacked(await globalThis.fetch(`${address}.bin`));
