// Passing on the keys, the mouse and the fingers. live/hands.py says what they do.

const WHEEL_PIXELS = [100, 3, 1]; // to a notch, by the wheel's unit: pixels, lines or pages
const WITH_CONTROL = /^[sezy]$/i; // the browser keeps its other short cuts
const MOST_EVENTS = 200; // that wait while Python is busy

class Hands {
  constructor(canvas) {
    this.events = [];
    this.lastUsed = 0;
    const on = (name, act) => canvas.addEventListener(name, act, { passive: false });
    on("pointerdown", (event) => {
      canvas.focus({ preventScroll: true });
      canvas.setPointerCapture(event.pointerId);
      this.add("press", event.pointerId, event.offsetX, event.offsetY, event.button !== 0 || event.shiftKey);
    });
    on("pointermove", ({ pointerId, offsetX, offsetY }) => {
      const last = this.events.findLastIndex(([name, finger]) => name !== "move" || finger === pointerId);
      if (last >= 0 && this.events[last][0] === "move") this.events.splice(last, 1);
      this.add("move", pointerId, offsetX, offsetY);
    });
    on("pointerup", ({ pointerId }) => this.add("release", pointerId));
    on("pointercancel", ({ pointerId }) => this.add("release", pointerId));
    on("pointerleave", () => this.add("leave"));
    on("contextmenu", (event) => event.preventDefault());
    on("wheel", (event) => {
      event.preventDefault();
      this.add("scroll", event.offsetX, event.offsetY, -event.deltaY / WHEEL_PIXELS[event.deltaMode]);
    });
    on("keydown", (event) => {
      const { key, repeat } = event;
      const control = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
      const browsers = control ? !WITH_CONTROL.test(key) : /^F\d/.test(key) || (event.altKey && key.length > 1);
      if (browsers || (key === "Tab" && event.shiftKey)) return;
      event.preventDefault();
      this.add("key_down", key, control, repeat);
    });
    on("keyup", ({ key }) => this.add("key_up", key));
    on("blur", () => this.add("blur"));
  }

  add(...event) {
    this.events.push(event);
    if (this.events.length > MOST_EVENTS) this.events.shift();
    this.lastUsed = performance.now();
  }

  take() {
    return this.events.splice(0);
  }
}
