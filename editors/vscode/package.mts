// Bundles the extension, and packs it as unleak.vsix.

import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

await mkdir("out", { recursive: true });
const { metafile } = await build({
  entryPoints: ["src/extension.mts"],
  outfile: "out/extension.js",
  bundle: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});

// The licences of the bundled packages ask to go with every copy.
const bundled = new Set(Object.keys(metafile.inputs).flatMap((file) => /^.*node_modules\/[^/]+/.exec(file) ?? []));
let licences = await readFile("../../LICENSE", "utf8");
for (const folder of [...bundled].sort()) {
  const name = (await readdir(folder)).find((file) => /^licen[cs]e/i.test(file)) ?? "LICENSE";
  licences += `\n\n--- ${folder.replace(/^.*node_modules\//, "")} ---\n\n${await readFile(`${folder}/${name}`, "utf8")}`;
}
await writeFile("out/LICENSE.txt", licences);

await createVSIX({ packagePath: "unleak.vsix", dependencies: false, allowMissingRepository: true, skipLicense: true });
