// Runs other programs, the same way on Windows, macOS and Linux.

import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = resolve(dirname(fileURLToPath(import.meta.url)), "../..");
export const target = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
export const windows = process.platform === "win32";
export const exe = windows ? ".exe" : "";

/** Slow-to-build tools live here, so that every checkout shares them. */
export const cache = join(
  process.env.XDG_CACHE_HOME ?? process.env.LOCALAPPDATA ?? join(homedir(), ".cache"),
  "pbix-preflight",
);

const STDERR = 2;
const MAX_OUTPUT_BYTES = 1 << 30;

/** @typedef {import("node:child_process").SpawnSyncOptions} Options */

/**
 * Ends the script with a message and no stack trace.
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(`\n${message}`);
  process.exit(1);
}

/**
 * Runs a program, and ends the script if it fails.
 * Its output goes to stderr, because `npm pack` prints its own result on stdout.
 * @param {string} program
 * @param {string[]} args
 * @param {Options} [options] `env` adds to the environment.
 * @returns {string} what it printed, if `stdio` pipes that
 */
export function run(program, args, options = {}) {
  const env = { ...process.env, ...options.env };
  const done = spawnSync(program, args, {
    cwd: root,
    stdio: ["ignore", STDERR, STDERR],
    maxBuffer: MAX_OUTPUT_BYTES,
    ...options,
    env,
  });
  if (done.status !== 0) failCommand(program, args, done.error);
  return done.stdout?.toString() ?? "";
}

/**
 * As `run`, for programs that run side by side.
 * @param {string} program
 * @param {string[]} args
 * @returns {Promise<void>}
 */
export function runAsync(program, args) {
  return new Promise((resolve) => {
    spawn(program, args, { cwd: root, stdio: ["ignore", STDERR, STDERR] })
      .on("error", (error) => failCommand(program, args, error))
      .on("exit", (status) => (status === 0 ? resolve() : failCommand(program, args)));
  });
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {Error} [error] why it could not be started
 */
function failCommand(program, args, error) {
  fail(`Failed: ${program} ${args.join(" ")}\n${error?.message ?? ""}`);
}

/**
 * Runs a program and returns what it printed.
 * @param {string} program
 * @param {string[]} args
 * @param {Options} [options]
 */
export function output(program, args, options = {}) {
  return run(program, args, { stdio: ["ignore", "pipe", STDERR], ...options });
}

/**
 * Runs npm. On Windows it is a batch file, which only a shell starts.
 * @param {string[]} args
 * @param {Options} [options]
 */
export function npm(args, options = {}) {
  const cli = process.env.npm_execpath;
  if (cli?.endsWith("npm-cli.js")) return run(process.execPath, [cli, ...args], options);
  return run("npm", windows ? args.map((arg) => `"${arg}"`) : args, { shell: windows, ...options });
}

/**
 * Runs the command of an installed npm package.
 * @param {string} name the package
 * @param {string} command
 * @param {string[]} args
 * @param {Options} [options]
 */
export function tool(name, command, args, options = {}) {
  const folder = join(root, "node_modules", name);
  const { bin } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return run(process.execPath, [join(folder, bin[command]), ...args], options);
}

/**
 * The first of some programs that is on `PATH`.
 * @param {string[]} names
 */
export function which(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name + exe))).find(existsSync);
}
