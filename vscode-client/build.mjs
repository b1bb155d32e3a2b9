// Bundles the extension and the report view into dist/. The Makefile adds the server there.
import { cp, readdir, readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const shared = { bundle: true, minify: true, target: "es2022", outdir: "dist", logLevel: "warning" };

const [extension] = await Promise.all([
  build({ ...shared, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"], metafile: true }),
  build({
    ...shared,
    entryPoints: { report: "src/webview/main.ts", forecast: "src/webview/forecast/main.ts" },
    platform: "browser",
  }),
  build({ ...shared, entryPoints: ["src/webview/report.css", "src/webview/forecast.css"] }),
  ...["plan", "effects"].map((name) =>
    cp(`../grammar/${name}.tmLanguage.json`, `dist/grammar/${name}.tmLanguage.json`),
  ),
]);

// The licences of bundled packages ask that their notices travel with them.
const folders = new Set(
  Object.keys(extension.metafile.inputs).flatMap((file) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
);
const notices = [];
for (const folder of [...folders].sort()) {
  const licence = (await readdir(folder)).find((name) => /^licen[sc]e/i.test(name));
  notices.push(`${folder.split("node_modules/").at(-1)}\n\n${await readFile(`${folder}/${licence}`, "utf8")}`);
}
await writeFile("dist/third-party-notices.txt", notices.join("\n\n"));
