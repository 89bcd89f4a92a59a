// Starting Python from a site's files, in a worker or in Node.

// `address(name, bytes)` gives a place from which one of Pyodide's own files can be loaded.
async function startPython(files, address) {
  const byName = new Map(files);
  const place = (name) => address(name, byName.get(`pyodide/${name}`));
  const [{ loadPyodide }, core] = await Promise.all([import(place("pyodide.mjs")), import(place("pyodide.asm.mjs"))]);
  const python = await loadPyodide({
    indexURL: place("pyodide.asm.wasm"),
    stdLibURL: place("python_stdlib.zip"),
    lockFileContents: new TextDecoder().decode(byName.get("pyodide/pyodide-lock.json")),
    createPyodideModule: core.default,
    jsglobals: Object.create(null),
    env: { PYTHONUNBUFFERED: "1", PYTHONDONTWRITEBYTECODE: "1" },
  });
  python.setStdin({ error: true });
  for (const [name, bytes] of files.filter(([name]) => name.startsWith("/"))) {
    python.FS.mkdirTree(name.slice(0, name.lastIndexOf("/")));
    python.FS.writeFile(name, bytes, { canOwn: true });
  }
  return python;
}
