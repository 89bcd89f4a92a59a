// The controls: playing, stepping, the switches, a body's numbers and the CSV.

const SWITCHES = { v: "velocities", f: "forces", t: "trails" };
const CLICK_REACH = 22; // CSS pixels around a body's centre
const LARGEST_CANVAS = 4096; // pixels a side
const NOTICE_MILLISECONDS = 5000;

const byId = (id) => document.getElementById(id);

function notify(text, milliseconds) {
  Object.assign(byId("notice"), { textContent: text, hidden: !text });
  clearTimeout(notify.timer);
  if (milliseconds) notify.timer = setTimeout(() => notify(""), milliseconds);
}

class Player {
  constructor(data, shading) {
    this.films = data.films.map((contents) => new Film(contents));
    this.canvas = byId("sheet");
    this.painter = new Painter(this.canvas, data, shading);
    this.position = 0; // in frames, with a fraction while playing
    this.switched = {}; // the switches that the viewer has moved
    this.requests = 0;
    this.films.forEach(({ label }, k) => byId("choice").add(new Option(label, k)));
    byId("choice").hidden = this.films.length < 2 && !this.films[0].label;
    byId("full").hidden = !document.fullscreenEnabled;
    this.listen();
    this.choose(0);
    this.setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  listen() {
    const on = (id, event, act) => byId(id).addEventListener(event, act);
    on("play", "click", () => this.setPlaying(!this.playing));
    on("back", "click", () => this.step(-1));
    on("forward", "click", () => this.step(1));
    on("time", "input", ({ target }) => this.goTo(+target.value));
    on("choice", "change", ({ target }) => this.choose(+target.value));
    on("next", "click", () => this.selectNext());
    on("close", "click", () => this.select(undefined));
    on("csv", "change", ({ target }) => this.saveCsv(target));
    on("sheet", "click", (event) => this.click(event));
    on("full", "click", () =>
      document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
    for (const name of Object.values(SWITCHES)) {
      on(name, "change", ({ target }) => this.setSwitch(name, target.checked));
    }
    addEventListener("keydown", (event) => this.press(event));
    // After a click, the space bar should still play and pause.
    addEventListener("click", (event) => event.detail && event.target.closest("button, label") &&
      setTimeout(() => document.activeElement.blur()));
    new ResizeObserver(() => this.show()).observe(byId("stage"));
    (window.visualViewport || window).addEventListener("resize", () => this.show());
  }

  press(event) {
    const { key, target } = event;
    // These keys belong to the control that has the focus.
    const own = target.matches("select") ? /^(Arrow|Home|End| )/ : target.matches("button, [type=checkbox]") ? /^ / : /^$/;
    if (event.ctrlKey || event.metaKey || event.altKey || own.test(key)) return;
    const stride = event.shiftKey ? Math.ceil(this.film.fps) : 1;
    const acts = {
      " ": () => this.setPlaying(!this.playing),
      arrowleft: () => this.step(-stride),
      arrowright: () => this.step(stride),
      arrowup: () => this.changeSpeed(1),
      arrowdown: () => this.changeSpeed(-1),
      home: () => this.goTo(0),
      end: () => this.goTo(Infinity),
      b: () => this.selectNext(),
      escape: () => this.select(undefined),
    };
    for (const [letter, name] of Object.entries(SWITCHES)) acts[letter] = () => byId(name).click();
    if (acts[key.toLowerCase()]) {
      event.preventDefault();
      acts[key.toLowerCase()]();
    }
  }

  // The time, the switches and the chosen body stay, so that scenes can be compared.
  choose(number) {
    const film = (this.film = this.films[number]);
    const { name: scheme, ...colors } = film.theme;
    const style = document.documentElement.style;
    for (const [name, color] of Object.entries(colors)) style.setProperty(`--${name}`, `rgb(${color})`);
    style.setProperty("--shape", film.size.join(" / "));
    style.colorScheme = scheme;
    byId("title").textContent = film.title;
    byId("caption").textContent = film.caption;
    this.canvas.setAttribute("aria-label", film.title || "The scene");
    byId("time").max = film.count - 1;
    for (const [letter, name] of Object.entries(SWITCHES)) {
      const [box, present] = [byId(name), name in film.switches];
      box.disabled = !present;
      box.checked = present && (name in this.switched ? this.switched[name] : film.switches[name]);
      box.parentNode.classList.toggle("absent", !present);
      box.parentNode.title = present ? `Show or hide (${letter.toUpperCase()})` : "This page holds none";
    }
    this.show();
  }

  setSwitch(name, on) {
    if (on === this.film.switches[name]) delete this.switched[name];
    else this.switched[name] = on;
    this.show();
  }

  changeSpeed(by) {
    const speed = byId("speed");
    speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + by));
  }

  setPlaying(playing) {
    this.playing = playing;
    byId("play").textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.animation);
    if (!playing) return;
    if (this.position >= this.film.count - 1) this.position = 0;
    let last;
    const tick = (now) => {
      // A hidden tab gets no frames, and must not jump ahead when it returns.
      const seconds = Math.min(0.25, (now - (last || now)) / 1000);
      last = now;
      this.position = Math.min(this.position + seconds * this.film.fps * byId("speed").value, this.film.count - 1);
      const ended = this.position === this.film.count - 1;
      if (ended || (Math.floor(this.position) !== this.index && !this.waiting)) this.show();
      if (ended) this.setPlaying(false);
      else this.animation = requestAnimationFrame(tick);
    };
    this.animation = requestAnimationFrame(tick);
  }

  step(frames) {
    this.goTo(Math.floor(this.position) + frames);
  }

  goTo(index) {
    this.setPlaying(false);
    this.position = Math.max(0, Math.min(index, this.film.count - 1));
    this.show();
  }

  async show() {
    const [request, film, index] = [++this.requests, this.film, Math.floor(this.position)];
    byId("time").value = index;
    this.canvas.setAttribute("aria-busy", (this.waiting = true));
    const frame = await film.frame(index);
    if (request !== this.requests) return;
    Object.assign(this, { frame, index });
    this.fitCanvas();
    this.painter.paint(film, frame, (name, asked) => (name in this.switched ? this.switched[name] : asked));
    byId("clock").textContent = frame[0].fields[0][0];
    byId("time").setAttribute("aria-valuetext", frame[0].fields[0][0]);
    byId("csv").hidden = !film.csv;
    this.showNumbers();
    this.canvas.setAttribute("aria-busy", (this.waiting = false));
  }

  // As large as there is room, with a pixel for each of the screen's, also when pinched.
  fitCanvas() {
    const [{ canvas }, [width, height], room] = [this, this.film.size, byId("stage")];
    const scale = Math.min(room.clientWidth / width, (room.clientHeight + 0.5) / height);
    const sides = [width, height].map((side) => Math.max(1, Math.floor(side * scale + 1e-6)));
    const zoom = devicePixelRatio * (window.visualViewport ? visualViewport.scale : 1);
    const pixels = sides.map((side) => Math.round(side * Math.min(zoom, LARGEST_CANVAS / Math.max(...sides))));
    [canvas.style.width, canvas.style.height] = sides.map((side) => `${side}px`);
    if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
  }

  click({ offsetX, offsetY }) {
    if (!this.frame) return;
    const scale = this.film.size[0] / this.canvas.clientWidth;
    const [x, y, sliders] = [offsetX * scale, offsetY * scale, this.frame[0].fields[2]];
    for (let k = 0; k < sliders.length; k += 4) {
      if (x > sliders[k] - 10 && y > sliders[k + 1] - 10 && x < sliders[k + 2] + 10 && y < sliders[k + 3] + 10) {
        return notify("This is a recording. Its sliders work in Newtonia's window.", NOTICE_MILLISECONDS);
      }
    }
    this.select(bodyNear(this.frame, x, y, CLICK_REACH * scale), true);
  }

  selectNext() {
    const bodies = this.frame ? bodiesIn(this.frame) : [];
    this.select(bodies[(bodies.findIndex(({ id }) => id === this.selected) + 1) % bodies.length], true);
  }

  select(body, sought = false) {
    this.selected = body && body.id;
    if (sought && !body && this.frame && this.frame.some(({ kind }) => kind === "unread")) {
      notify("In so large a crowd, only bodies that have a name have numbers.", NOTICE_MILLISECONDS);
    }
    this.show();
  }

  showNumbers() {
    const body = this.selected === undefined ? null : bodiesIn(this.frame).find(({ id }) => id === this.selected);
    byId("numbers").hidden = !body;
    if (!body) return;
    const [name, ...rows] = body.describe();
    byId("name").textContent = name;
    byId("facts").textContent = "";
    rows.flat().forEach((text, k) => {
      byId("facts").appendChild(document.createElement(k % 2 ? "dd" : "dt")).textContent = text;
    });
    this.painter.ring(body, `rgb(${this.film.theme.ink})`);
  }

  saveCsv(menu) {
    const [{ headings, rows }, decimal] = [this.film.csv, menu.value];
    menu.value = "";
    const numbers = decimal === "," ? rows.replace(/,/g, ";").replace(/\./g, ",") : rows;
    const link = document.createElement("a");
    // Without the byte-order mark, Excel garbles a heading such as θ.
    link.href = URL.createObjectURL(new Blob(["\ufeff", headings[decimal], numbers], { type: "text/csv" }));
    link.download = `${[document.title, this.film.label].filter(Boolean).join(" - ").slice(0, 100)}.csv`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }
}

async function start() {
  if (!window.DecompressionStream) return notify("This browser is too old for this page. Update it, or use another.");
  notify("");
  const data = JSON.parse(byId("data").textContent);
  const [shading] = await Promise.all([loadedImage(data.shading), ...[...document.fonts].map((font) => font.load())]);
  new Player(data, shading);
}

addEventListener("unhandledrejection", ({ reason }) => notify(`This page cannot be played: ${reason}`));
start();
