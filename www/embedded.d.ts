// Values that the build puts inside the browser's scripts.

/** The worker's script. */
declare module "embedded:worker" {
  const source: string;
  export default source;
}

/** The engine, gzipped, in Base64. */
declare module "embedded:wasm" {
  const base64: string;
  export default base64;
}

/** `www/styles/index.css` with its imports. */
declare module "embedded:styles" {
  const css: string;
  export default css;
}

/** The text of the sample's files, by their paths below `sample/`. */
declare module "embedded:sample" {
  const files: Record<string, string>;
  export default files;
}
