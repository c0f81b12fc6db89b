// Starts the page from vaultwright.html, which has no files beside it.

import { confinedWorker, provide } from "../host.js";
import start from "../vaultwright-page.js";

provide({
  startWorker() {
    const worker = confinedWorker(WORKER);
    void fetch("worker_bg.wasm").then(async (program) => worker.postMessage(await program.arrayBuffer()));
    return worker;
  },
  hasEngine: () => false,
  showNotices: () => void fetch("notices.txt").then(async (text) => open(URL.createObjectURL(await text.blob()))),
});
await start();
