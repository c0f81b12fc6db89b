// What the page asks of its surroundings: see src/host.rs.

/**
 * A worker that starts from a blob is held to the page's content security policy. One that starts
 * from an address is held only to what the server's headers say.
 * @param {BlobPart} script
 */
export function confinedWorker(script) {
  return new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
}

/** @param {{ startWorker(): Worker, hasEngine(): boolean, showNotices(): void }} host */
export function provide(host) {
  Object.assign(globalThis, { vaultwright: host });
}
