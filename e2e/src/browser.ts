// One page in headless Chromium. SCREENSHOTS=folder saves a picture of every view.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";

export let browser: Browser;
export let page: Page;
export const troubles: string[] = [];

export const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
export const visit = (name: string) => page.getByRole("navigation").getByRole("link", { name }).click();
export const see = (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor();

/** Also checks that the view fits a narrow window. */
export async function look(name: string): Promise<void> {
  if (process.env.SCREENSHOTS) await page.locator("#toast:not(.shown)").waitFor({ state: "attached" });
  for (const [colorScheme, width, height] of [
    ["dark", 360, 720],
    ["light", 980, 640],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height });
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is too wide`);
    const folder = process.env.SCREENSHOTS;
    if (folder)
      await page.screenshot({
        path: join(folder, `${name}-${colorScheme}.png`),
        fullPage: true,
      });
  }
}

export async function launch(link: string): Promise<void> {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-quic", "--disable-gpu"] });
  page = await (await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] })).newPage();
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && troubles.push(message.text()));
  page.on("request", (request) => request.url().startsWith(new URL(link).origin) || troubles.push(request.url()));
}
