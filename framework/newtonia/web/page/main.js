// Loading the scene, and then asking Python for frames and painting them.

const LARGEST_CANVAS = 4096; // pixels a side
const FRAME_MILLISECONDS = 15;
const RESTING_MILLISECONDS = 250; // between frames while nothing moves and nobody touches anything
const ALERT_MILLISECONDS = 3000; // after the last touch, for the camera to glide home
const PATIENCE_MILLISECONDS = 1500; // after which Python is offered for stopping

function notify(text, share = null) {
  Object.assign(byId("notice"), { hidden: !text });
  byId("words").textContent = text;
  byId("progress").hidden = share === null;
  if (share >= 0 && share !== null) byId("progress").value = share;
  else byId("progress").removeAttribute("value");
}

const nextPaint = () => new Promise(requestAnimationFrame);

class Page {
  constructor(data) {
    this.data = data;
    this.canvas = byId("sheet");
    this.hands = new Hands(this.canvas);
    this.pane = new Pane(data.script[0], data.script[2], () => this.run(this.pane.code));
    byId("stop").addEventListener("click", () => this.stop());
    byId("halt").addEventListener("click", () => this.stop());
    byId("full").hidden = !document.fullscreenEnabled;
    byId("full").addEventListener("click", () =>
      document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
    addEventListener("beforeunload", (event) => this.about?.unsaved && event.preventDefault());
    setInterval(() => (byId("busy").hidden = !this.isStuck), 250);
  }

  async start() {
    const code = await this.pane.load();
    this.wanted = { code, playing: !matchMedia("(prefers-reduced-motion: reduce)").matches };
    const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
    this.files = await fetchFiles(this.data.bundles, (arrived, total) =>
      notify(`Loading ${megabytes(arrived)} of ${megabytes(total)} MB`, arrived / total));
    this.serve();
    this.painter = new Painter(this.canvas, this.data, await this.loadLooks());
    this.paintAlways();
  }

  async loadLooks() {
    const fonts = new TextDecoder().decode(new Map(this.files).get("fonts.css"));
    document.head.appendChild(document.createElement("style")).textContent = fonts;
    const shading = Object.assign(new Image(), { src: this.data.shading });
    await Promise.all([shading.decode(), ...["", "bold "].map((weight) => document.fonts.load(`${weight}9px Sheet`))]);
    return shading;
  }

  get isStuck() {
    return this.started && this.engine.busyMilliseconds > PATIENCE_MILLISECONDS;
  }

  run(code) {
    this.wanted = { code, playing: true };
    this.pane.clear();
    if (this.isStuck || this.engine?.stopped) this.serve();
    if (this.started) notify("");
  }

  stop() {
    if (!this.started) return;
    this.wanted = null;
    this.serve();
    this.pane.open(true);
  }

  // A new Python, in place of any other. Ending its worker is the only way to stop a loop.
  async serve() {
    this.engine?.stop();
    const engine = (this.engine = new Engine(this.data.worker, (text) => this.pane.print(text)));
    Object.assign(this, { started: false, running: null, about: null, reader: new SheetReader(this.data.fine) });
    this.canvas.setAttribute("aria-busy", true);
    const waitingWords = () => (this.wanted ? notify("Starting Python", -1) : notify("Stopped. Change the code, and press Run."));
    try {
      waitingWords();
      await engine.order("start", this.files, JSON.stringify(this.data.script));
      this.started = true;
      waitingWords();
      while (!engine.stopped) await this.turn(engine);
    } catch (error) {
      if (error instanceof Stopped) return;
      engine.stop();
      if (!this.started) return notify(`Python cannot start in this browser. Update it, or use another. (${error.message})`);
      this.started = false;
      this.pane.open(true);
      notify(`Python has crashed (${error.message}). Change the code, and press Run.`);
    }
  }

  async turn(engine) {
    if (this.wanted) {
      const { code, playing } = this.wanted;
      Object.assign(this, { wanted: null, running: code, asked: null });
      await engine.order("run", code, playing);
      this.hands.take();
      this.hands.lastUsed = performance.now();
    }
    const now = performance.now();
    const resting = this.about && !this.about.moving && now - this.hands.lastUsed > ALERT_MILLISECONDS;
    const due = this.asked === null || now - this.asked >= (resting ? RESTING_MILLISECONDS : FRAME_MILLISECONDS);
    const { clientWidth, clientHeight } = this.canvas;
    if (this.running === null || !due || document.hidden || !(clientWidth && clientHeight)) return nextPaint();
    const seconds = (now - (this.asked ?? now)) / 1000;
    this.asked = now;
    const request = JSON.stringify([this.hands.take(), clientWidth, clientHeight, seconds]);
    this.receive(await engine.order("frame", request));
  }

  receive({ answer: [description, numbers, pixels, files], milliseconds }) {
    const about = (this.about = JSON.parse(description));
    this.unpainted = this.reader.read(about, numbers, pixels);
    this.milliseconds = milliseconds;
    about.files.forEach((name, k) => download(name, new Blob([files[k]])));
    if (about.error) this.pane.showError(about.error, this.running);
    if (about.picture) this.savePicture(...about.picture);
  }

  async paintAlways() {
    for (;;) {
      await nextPaint();
      if (this.unpainted && this.about) this.paint();
    }
  }

  // The canvas says what it shows, for a screen reader and for whoever measures.
  paint() {
    const { canvas, about } = this;
    const sides = [canvas.clientWidth, canvas.clientHeight];
    const pixels = sides.map((side) => Math.round(side * Math.min(devicePixelRatio, LARGEST_CANVAS / Math.max(...sides))) || 1);
    if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
    this.painter.paint(...this.unpainted, () => true);
    this.unpainted = null;
    if (canvas.getAttribute("aria-busy") !== "false") {
      canvas.setAttribute("aria-busy", false);
      byId("poster").hidden = true;
      if (document.activeElement === document.body) canvas.focus({ preventScroll: true });
    }
    if (!byId("notice").hidden) notify("");
    if (about.title !== canvas.ariaLabel) canvas.setAttribute("aria-label", about.title || "The scene");
    const frames = +(canvas.dataset.frames || 0) + 1;
    Object.assign(canvas.dataset, { frames, time: about.time, speed: about.speed, milliseconds: this.milliseconds });
  }

  savePicture(name, height) {
    this.paint();
    const { width } = this.canvas;
    const picture = Object.assign(document.createElement("canvas"), { width, height: (height * width) / this.about.size[0] });
    picture.getContext("2d").drawImage(this.canvas, 0, 0);
    picture.toBlob((blob) => download(name, blob));
  }
}

notify(whyItCannotRun() || "Loading");
if (!whyItCannotRun()) {
  new Page(JSON.parse(byId("data").textContent)).start().catch(({ message }) =>
    notify(`The scene could not be loaded. Check the connection, and load the page again. (${message})`));
}
