// What figures and controls both need from the page.

/**
 * Makes an element. Text is only ever set as text.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Element | null} parent
 */
export function make(tag, parent, className = "", text = "") {
  const element = document.createElement(tag);
  element.className = className;
  element.textContent = text;
  // Without this, JupyterLab takes Enter and the arrow keys for its own shortcuts.
  if (["button", "input", "select", "summary"].includes(tag)) element.dataset.lmSuppressShortcuts = "true";
  parent?.append(element);
  return element;
}

/**
 * Returns what JupyterLab says of its server, or nothing on another page.
 * @returns {{baseUrl?: string, wsUrl?: string, token?: string, appendToken?: boolean | string}}
 */
export function serverConfig() {
  return JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");
}
