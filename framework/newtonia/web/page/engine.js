// The page's side of the worker: fetching its files, giving it orders, and stopping it.

// A tiny module with one vector instruction, and one with the newer kind of exceptions.
const NEEDED = [
  [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 10, 1, 8, 0, 65, 0, 253, 15, 253, 98, 11],
  [0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 10, 8, 1, 6, 0, 6, 64, 25, 11, 11],
];

function whyItCannotRun() {
  if (location.protocol === "file:") {
    return "A browser runs this page only from a web server. Put its folder on one, or use `newtonia publish --serve`.";
  }
  const able = window.Worker && window.DecompressionStream && window.WebAssembly &&
    NEEDED.every((bytes) => WebAssembly.validate(new Uint8Array(bytes)));
  return able ? "" : "This browser cannot run the scene, which needs WebAssembly. Update it, or use another.";
}

// A bundle is named after its contents, so a copy in the cache is right unless it is damaged.
async function fetchBundle(name, onBytes) {
  const attempt = async (cache) => {
    const response = await fetch(name, { cache });
    if (!response.ok) throw new Error(`${name} is missing from the site (${response.status})`);
    let bytes = 0;
    const counter = new TransformStream({
      transform(chunk, onward) {
        onBytes((bytes += chunk.length));
        onward.enqueue(chunk);
      },
    });
    return filesIn(response.body.pipeThrough(counter));
  };
  return attempt("force-cache").catch(() => attempt("reload"));
}

async function fetchFiles(bundles, onProgress) {
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
  const [arrived, total] = [bundles.map(() => 0), sum(bundles.map(([, size]) => size))];
  const fetched = bundles.map(([name], k) =>
    fetchBundle(name, (bytes) => {
      arrived[k] = bytes;
      onProgress(sum(arrived), total);
    }));
  return (await Promise.all(fetched)).flat();
}

class Stopped extends Error {}

// It takes one order at a time.
class Engine {
  constructor(source, onPrint) {
    this.worker = new Worker(`data:text/javascript,${encodeURIComponent(source)}`, { type: "module" });
    this.worker.onerror = ({ message }) => this.settle("reject", new Error(message || "The worker did not start."));
    this.worker.onmessage = ({ data }) => {
      if ("printed" in data) onPrint(String(data.printed));
      else if ("failure" in data) this.settle("reject", new Error(data.failure));
      else this.settle("resolve", data);
    };
  }

  order(...message) {
    return new Promise((resolve, reject) => {
      this.waiting = { resolve, reject, since: performance.now() };
      if (this.stopped) this.settle("reject", new Stopped());
      else this.worker.postMessage(message);
    });
  }

  settle(how, value) {
    const waiting = this.waiting;
    this.waiting = null;
    if (waiting) waiting[how](value);
  }

  get busyMilliseconds() {
    return this.waiting ? performance.now() - this.waiting.since : 0;
  }

  stop() {
    this.stopped = true;
    this.worker.onmessage = null;
    this.worker.terminate();
    this.settle("reject", new Stopped());
  }
}
