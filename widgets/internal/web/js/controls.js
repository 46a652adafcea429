// The controls of an interactive output, and their events.
import { Channel } from "./channel.js";
import { make } from "./element.js";
import { css } from "./types.js";

make("style", document.head, "", css);

class Desk {
  /** @param {HTMLElement} root */
  constructor(root) {
    root.querySelectorAll(".kl-plain").forEach((element) => element.remove());
    this.root = root;
    this.form = make("fieldset", null, "kl-controls");
    this.form.disabled = true;
    this.groups = make("div", this.form, "kl-groups");
    this.bar = make("div", this.form, "kl-bar");
    this.status = make("span", this.bar, "kl-status");
    this.problem = make("div", null, "kl-problem");
    this.problem.role = "alert";
    root.prepend(this.form, this.problem);
    this.details = make("details", root, "kl-code");
    this.details.open = true;
    make("summary", this.details, "", "Go code for this state");
    this.code = make("pre", this.details);
    const copy = make("button", this.details, "", "Copy");
    copy.onclick = () => {
      getSelection()?.selectAllChildren(this.code);
      navigator.clipboard?.writeText(this.code.textContent ?? "");
    };
    /** The element of each control, by what it shows. @type {Map<string, HTMLElement>} */
    this.widgets = new Map();
    /** @type {Map<string, HTMLElement>} */
    this.sections = new Map();
    /** Events are sent again until the cell has them, as messages may be lost or change places. @type {{number: number}[]} */
    this.outbox = [];
    this.events = 0;
    this.frame = 0;
    /** @type {Channel | undefined} */
    this.channel = undefined;
  }

  /** @param {object} [event] */
  report(event) {
    if (event) this.outbox.push({ ...event, number: ++this.events });
    this.root.ariaBusy = String(this.outbox.length > 0);
    this.channel?.send({ frame: this.frame, events: this.outbox });
  }

  /** @param {import("./types.js").Control} control */
  widget({ kind, key, label, options, index }) {
    if (kind === "button") {
      const button = make("button", null, "", label);
      button.onclick = () => this.report({ key });
      return button;
    }
    const row = make("label", null, `kl-${kind}-row`);
    make("span", row, "", label);
    if (kind === "choice") {
      const select = make("select", row);
      options?.forEach((option) => make("option", select, "", option));
      select.selectedIndex = index;
      select.onchange = () => this.report({ key, index: select.selectedIndex });
    } else if (kind === "toggle") {
      const box = Object.assign(make("input", row), { type: "checkbox", checked: index === 1 });
      box.onchange = () => this.report({ key, index: Number(box.checked) });
    } else {
      const range = Object.assign(make("input", row), { type: "range", max: String((options?.length ?? 1) - 1), valueAsNumber: index });
      const output = make("output", row);
      const write = () => (output.textContent = range.ariaValueText = options?.[range.valueAsNumber] ?? "");
      range.oninput = () => {
        write();
        this.report({ key, index: range.valueAsNumber });
      };
      write();
    }
    return row;
  }

  /**
   * Adds and removes controls. The others are not touched, so they keep the focus and a drag goes on.
   * @param {import("./types.js").Control[]} controls
   */
  arrange(controls) {
    const signatures = controls.map(({ kind, key, group, options }) => JSON.stringify([kind, key, group, options]));
    for (const [signature, element] of this.widgets) {
      if (signatures.includes(signature)) continue;
      element.remove();
      this.widgets.delete(signature);
    }
    /** @type {Map<Element, Element>} */
    const previous = new Map();
    controls.forEach((control, i) => {
      const parent = control.kind === "button" ? this.bar : this.section(control.group);
      const element = this.widgets.get(signatures[i]) ?? this.widget(control);
      const before = previous.get(parent) ?? parent.querySelector("legend");
      if (!element.parentNode) parent.insertBefore(element, before ? before.nextSibling : parent.firstChild);
      if (control.kind === "button" && element.textContent !== control.label) element.textContent = control.label;
      element.dataset.key = control.key;
      this.widgets.set(signatures[i], element);
      previous.set(parent, element);
    });
  }

  /** @param {string} name */
  section(name) {
    let section = this.sections.get(name);
    if (!section) {
      section = make("fieldset", this.groups, name ? "" : "kl-loose");
      if (name) make("legend", section, "", name);
      this.sections.set(name, section);
    }
    return section;
  }

  /** @param {import("./types.js").Board} board */
  update(board) {
    this.outbox = this.outbox.filter((event) => event.number > board.handled);
    if (board.frame < this.frame) return;
    this.frame = board.frame;
    this.arrange(board.controls);
    /** @type {[HTMLElement, string][]} */
    const texts = [[this.status, board.status], [this.problem, board.problem], [this.code, board.code]];
    for (const [element, text] of texts) if (element.textContent !== text) element.textContent = text;
    this.details.hidden = !board.code;
    this.report();
  }

  /**
   * @param {string} id
   * @param {string} kernel
   */
  connect(id, kernel) {
    const channel = new Channel(kernel, id, (open) => {
      this.form.disabled = !open;
      this.report();
    });
    this.channel = channel;
    const leave = () => channel.send({ gone: true });
    addEventListener("pagehide", leave);
    let seen = Date.now();
    const heartbeat = setInterval(() => {
      if (this.root.isConnected) {
        seen = Date.now();
        this.report();
      } else if (Date.now() - seen > 60000 || document.querySelector(`.kreinlab-controls[data-live="${id}"]`)) {
        // The output has been closed, or replaced by its last frame.
        leave();
        clearInterval(heartbeat);
        removeEventListener("pagehide", leave);
        channel.socket.close();
      }
    }, 1000);
    this.root.addEventListener("kreinlab-click", (event) => this.report({ click: /** @type {CustomEvent} */ (event).detail }));
  }
}

/** @type {WeakMap<Element, Desk>} */
const desks = new WeakMap();

/** @param {string} id */
function deskOf(id) {
  return desks.get(document.querySelector(`.kreinlab-controls[data-live="${id}"]`) ?? document.body);
}

/**
 * @param {HTMLElement} root
 * @param {import("./types.js").Board} board
 */
export function show(root, board) {
  const desk = new Desk(root);
  desks.set(root, desk);
  desk.update(board);
}

/**
 * @param {string} id
 * @param {string} kernel
 */
export function connect(id, kernel) {
  const desk = deskOf(id);
  if (desk && !desk.channel) desk.connect(id, kernel);
}

/**
 * @param {string} id
 * @param {import("./types.js").Board} board
 */
export function update(id, board) {
  deskOf(id)?.update(board);
}
