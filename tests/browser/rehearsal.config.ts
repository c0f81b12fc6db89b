import { defineConfig } from "@playwright/test";
import tests from "./playwright.config";

export default defineConfig(tests, { testMatch: "rehearsal.bench.ts", timeout: 180_000 });
