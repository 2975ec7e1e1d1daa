import { defineConfig } from "@playwright/test";

export default defineConfig({
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  outputDir: "../../build/client-tests",
});
