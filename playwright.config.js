import { defineConfig } from "@playwright/test";
import { chromiumOptions } from "./scripts/lib/browsers.mjs";

export default defineConfig({
  testDir: "tests/browser",
  workers: 1,
  reporter: "list",
  forbidOnly: Boolean(process.env.CI),
  // A test that passes only at the second try is reported as flaky.
  retries: process.env.CI ? 1 : 0,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 30_000,
    launchOptions: chromiumOptions(),
  },
});
