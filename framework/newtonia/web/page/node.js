// Running a Python script in a site's Python, with no browser. Arguments: a folder, then bundles.
// The folder holds main.py, and Python sees it as /host.

import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";

globalThis.require = createRequire(import.meta.url); // or Pyodide would look for a package of sockets
const [folder, ...bundles] = process.argv.slice(2);
const files = await Promise.all(bundles.map((name) => filesIn(new Blob([fs.readFileSync(name)]).stream())));
const python = await startPython(files.flat(), (name, bytes) => {
  const file = path.join(folder, name);
  fs.writeFileSync(file, bytes);
  return name.endsWith(".mjs") ? pathToFileURL(file).href : name.endsWith(".wasm") ? folder : file;
});
python.FS.mkdir("/host");
python.FS.mount(python.FS.filesystems.NODEFS, { root: folder }, "/host");
try {
  python.runPython("import runpy; runpy.run_path('/host/main.py', run_name='__main__')");
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
