import js from "@eslint/js";
import { defineConfig } from "eslint/config";

// tsc knows the globals, and reports any name that is not defined.
export default defineConfig(js.configs.recommended, { rules: { "no-undef": "off" } });
