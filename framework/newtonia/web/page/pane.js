// The pane with the code: editing it, keeping it, showing prints and errors, and links that carry it.

const LINK = "#code=";
const LONGEST_CODE = 200000; // characters that a link may unpack to
const LONGEST_OUTPUT = 20000;
const INDENT = "    ";

const byId = (id) => document.getElementById(id);

async function packedCode(code) {
  const stream = new Blob([code]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")).replace(/[+/=]/g, (sign) => ({ "+": "-", "/": "_", "=": "" })[sign]);
}

async function unpackedCode(text) {
  const bytes = Uint8Array.from(atob(text.replace(/-/g, "+").replace(/_/g, "/")), (sign) => sign.charCodeAt(0));
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(new TextDecoderStream()).getReader();
  let code = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    if ((code += part.value).length > LONGEST_CODE) throw new Error("It is too long.");
  }
  return code;
}

function download(name, blob) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

class Pane {
  constructor(file, published, onRun) {
    Object.assign(this, { published, onRun, original: published, text: byId("code"), printed: "" });
    this.key = `newtonia ${location.pathname}`;
    const on = (id, event, act) => byId(id).addEventListener(event, act);
    on("code", "input", () => this.edited());
    on("code", "scroll", () => this.follow());
    on("code", "keydown", (event) => this.press(event));
    on("switch", "click", () => this.open(byId("pane").hidden));
    on("run", "click", onRun);
    on("original", "click", () => this.restore());
    on("link", "click", () => this.share());
    on("download", "click", () => download(file, new Blob([this.code])));
    on("error", "click", () => this.goToError());
    addEventListener("hashchange", () => location.reload());
    byId("file").textContent = file;
  }

  // Gives the code that may run unasked, which is never a link's.
  async load() {
    const own = this.stored() ?? this.published;
    this.code = own;
    if (!location.hash.startsWith(LINK)) {
      this.open(own !== this.published && innerWidth > innerHeight);
      return own;
    }
    this.open(true);
    try {
      this.original = await unpackedCode(location.hash.slice(LINK.length));
    } catch {
      this.remark("The code in this link is damaged, perhaps cut short. Ask for the link again.");
      return own;
    }
    this.key += location.hash; // so that the visitor's own edits stay as they are
    this.code = this.stored() ?? this.original;
    this.remark("This code came with the link, and has not run. Read it, and press Run.");
    return this.published;
  }

  get code() {
    return this.text.value;
  }

  set code(code) {
    this.text.value = code;
    this.text.setSelectionRange(0, 0);
    this.number();
  }

  stored() {
    try {
      return localStorage.getItem(this.key);
    } catch {
      return null;
    }
  }

  edited() {
    this.number();
    try {
      if (this.code === this.original) localStorage.removeItem(this.key);
      else localStorage.setItem(this.key, this.code);
    } catch {
      this.remark("This browser will not keep your edits. Download the code before you leave.");
    }
  }

  restore() {
    if (!confirm("Drop your edits, and go back to the original code?")) return;
    this.code = this.original;
    this.edited();
    this.onRun();
  }

  async share() {
    const address = location.href.split("#")[0] + LINK + (await packedCode(this.code));
    const copied = await navigator.clipboard?.writeText(address).then(() => true, () => false);
    this.remark(copied ? "This link to your code is on the clipboard." : "Copy this link to your code.");
    Object.assign(byId("address"), { hidden: false, value: address }).select();
  }

  open(wanted) {
    byId("pane").hidden = !wanted;
    byId("switch").setAttribute("aria-expanded", wanted);
  }

  remark(text) {
    Object.assign(byId("remark"), { textContent: text, hidden: !text });
    byId("address").hidden = true;
  }

  number() {
    byId("numbers").textContent = this.code.split("\n").map((_, k) => k + 1).join("\n");
    byId("original").disabled = this.code === this.original;
    byId("mark").hidden = true;
  }

  follow() {
    byId("editor").style.setProperty("--scrolled", `${this.text.scrollTop}px`);
  }

  // Tab indents, and Enter keeps the indentation. After Esc, Tab moves on as it does elsewhere.
  press(event) {
    const [{ key }, escaped] = [event, this.escaped];
    this.escaped = key === "Escape";
    const line = this.code.slice(0, this.text.selectionStart).split("\n").pop();
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) this.onRun();
    else if (key === "Enter" && !event.isComposing) this.insert(`\n${line.match(/^ */)[0]}${/:\s*$/.test(line) ? INDENT : ""}`);
    else if (key === "Tab" && !escaped && !event.shiftKey) this.indent(line);
    else return;
    event.preventDefault();
  }

  indent(line) {
    const { selectionStart, selectionEnd } = this.text;
    if (selectionStart === selectionEnd) return this.insert(INDENT);
    this.text.selectionStart -= line.length;
    this.insert(this.code.slice(selectionStart - line.length, selectionEnd).replace(/^(?=.)/gm, INDENT));
  }

  insert(text) {
    document.execCommand("insertText", false, text); // the only way that Ctrl-Z can undo
  }

  clear() {
    this.remark("");
    this.printed = "";
    byId("error").hidden = byId("mark").hidden = byId("output").hidden = true;
  }

  print(text) {
    this.printed = (this.printed + text).slice(-LONGEST_OUTPUT);
    this.due ||= setTimeout(() => {
      Object.assign(byId("output"), { textContent: this.printed, hidden: !this.printed, scrollTop: 1e9 });
      this.due = 0;
    }, 50);
  }

  // A line is marked only while the pane still holds the code that ran.
  showError({ text, line }, code) {
    this.line = code === this.code ? line : null;
    Object.assign(byId("error"), { textContent: (line ? `Line ${line}: ` : "") + text, hidden: false });
    byId("mark").hidden = !this.line;
    if (!this.line) return;
    this.open(true);
    byId("mark").style.setProperty("--line", line);
    this.text.scrollTop = (line - 4) * byId("mark").offsetHeight;
  }

  goToError() {
    if (!this.line) return;
    const place = this.code.split("\n").slice(0, this.line).join("\n").length;
    this.text.focus();
    this.text.setSelectionRange(place, place);
  }
}
