// Finds the browsers for the tests: in a setting, on PATH or in a usual place.
// As root on Debian it installs them.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { fail, run, which } from "./run.mjs";

/** @param {string} path below a Windows program folder */
const onWindows = (path) =>
  ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"].flatMap((name) => {
    const folder = process.env[name];
    return folder ? [join(folder, path)] : [];
  });

const PROGRAMS = {
  chromium: {
    setting: "CHROMIUM",
    names: ["chromium", "chromium-browser", "google-chrome", "chrome"],
    places: [
      "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
      "/Applications/Chromium.app/Contents/MacOS/Chromium",
      ...onWindows("Google/Chrome/Application/chrome.exe"),
    ],
    debian: "chromium",
    what: "Chromium or Google Chrome",
  },
  firefox: {
    setting: "FIREFOX",
    names: ["firefox-esr", "firefox"],
    places: ["/Applications/Firefox.app/Contents/MacOS/firefox", ...onWindows("Mozilla Firefox/firefox.exe")],
    debian: "firefox-esr",
    what: "Firefox",
  },
};

/**
 * The path of a program, if it is there or can be installed.
 * @param {keyof typeof PROGRAMS} name
 */
export function findProgram(name) {
  const { setting, names, places, debian } = PROGRAMS[name];
  const find = () => process.env[setting] || which(...names) || places.find(existsSync);

  const canInstall = process.getuid?.() === 0 && which("apt-get");
  if (!find() && canInstall) {
    const env = { DEBIAN_FRONTEND: "noninteractive" };
    run("apt-get", ["update"], { env });
    run("apt-get", ["install", "-y", "--no-install-recommends", debian], { env });
  }
  return find();
}

/**
 * The path of a program that the tests cannot do without.
 * @param {keyof typeof PROGRAMS} name
 */
function needProgram(name) {
  const { setting, debian, what } = PROGRAMS[name];
  const advice =
    `Install ${what} (on Debian: apt-get install ${debian}) and put it on PATH, ` +
    `or set ${setting} to its path.`;
  return findProgram(name) ?? fail(advice);
}

/** Playwright's options to launch Chromium. The flags keep it from calling its maker's servers. */
export function chromiumOptions() {
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  return { executablePath: needProgram("chromium"), args };
}
