import { existsSync } from "node:fs";
import { defineConfig } from "@playwright/test";

const executablePath =
  process.env.CHROMIUM ??
  ["/usr/bin/chromium", "/usr/bin/chromium-browser"].find((path) => existsSync(path));

export default defineConfig({
  testMatch: "*.spec.ts",
  timeout: 90_000,
  expect: { timeout: 15_000 },
  workers: 1,
  // A test that passes only when tried again is reported as flaky.
  retries: process.env.CI ? 1 : 0,
  reporter: "list",
  use: {
    viewport: { width: 1280, height: 720 },
    actionTimeout: 15_000,
    // It would fetch the whole site for each test, and answer in place of the tests' routes.
    serviceWorkers: "block",
    ...(executablePath ? { launchOptions: { executablePath } } : { channel: "chrome" }),
  },
});
