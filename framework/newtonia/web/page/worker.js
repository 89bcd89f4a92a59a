// The worker, in which all Python runs. Its address is a data: URL, so it has an origin of its own,
// and code from a link reaches nothing that the site has stored.

const MOST_PRINTS = 50; // messages in a turn; a loop that prints must not swamp the page
const TURN_MILLISECONDS = 100;
const MOST_HELD = 20000; // characters

const printer = {
  held: "",
  sent: 0,
  turnEnds: 0,
  decoder: new TextDecoder(),
  write(bytes) {
    printer.held = (printer.held + printer.decoder.decode(bytes.slice(), { stream: true })).slice(-MOST_HELD);
    if (performance.now() > printer.turnEnds) Object.assign(printer, { sent: 0, turnEnds: performance.now() + TURN_MILLISECONDS });
    if (printer.sent++ < MOST_PRINTS) printer.flush();
    return bytes.length;
  },
  flush() {
    if (printer.held) postMessage({ printed: printer.held });
    printer.held = "";
  },
};

function addressOf(name, bytes) {
  if (name.endsWith(".mjs")) return new FileReaderSync().readAsDataURL(new Blob([bytes], { type: "text/javascript" }));
  // Pyodide adds a file's name to the address, and after a # that changes nothing.
  return `${URL.createObjectURL(new Blob([bytes], { type: "application/wasm" }))}#`;
}

let stage;

const ORDERS = {
  async start(files, script) {
    const python = await startPython(files, addressOf);
    python.setStdout({ write: printer.write });
    python.setStderr({ write: printer.write });
    stage = python.pyimport("newtonia.web.live.stage").Stage(script);
  },
  run(code, playing) {
    stage.run(code, playing);
  },
  frame(request) {
    const answer = stage.frame(request);
    const frame = answer.toJs({ create_pyproxies: false });
    answer.destroy();
    return frame;
  },
};

onmessage = async ({ data: [order, ...values] }) => {
  const started = performance.now();
  try {
    const answer = await ORDERS[order](...values);
    printer.flush();
    postMessage({ answer, milliseconds: performance.now() - started });
  } catch (error) {
    printer.flush();
    postMessage({ failure: String(error.message || error).trim().split("\n").pop() });
  }
};
