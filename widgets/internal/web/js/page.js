// What figures need from the page: ECharts, their data and the theme.
import { serverConfig } from "./element.js";

export const font = "Helvetica,Arial,Liberation Sans,DejaVu Sans,sans-serif";

/** @type {any} */
export const page = window;

/** @type {Promise<boolean> | undefined} */
let loading;

/** Finds ECharts on the page, in the kernel's folder or at go-echarts' host, in that order. */
export function loadECharts() {
  loading ??= (async () => {
    const config = serverConfig();
    /** @type {[string, RequestInit][]} */
    const sources = [["https://go-echarts.github.io/go-echarts-assets/assets/echarts.min.js", {}]];
    if (config.baseUrl) {
      const init = config.token ? { headers: { Authorization: `token ${config.token}` } } : {};
      sources.unshift([`${config.baseUrl}kernelspecs/kreinlab/echarts.min.js`, init]);
    }
    for (const [url, init] of sources) {
      if (page.echarts) break;
      const response = await fetch(url, init).catch(() => null);
      // The parameters hide require.js, which would capture the bundle.
      if (response?.ok) new Function("define", "exports", "module", await response.text())();
    }
    return Boolean(page.echarts);
  })();
  return loading.then((found) => {
    if (!found) loading = undefined;
    return found;
  });
}

/**
 * @param {string} packed gzipped JSON in base 64
 * @returns {Promise<import("./types.js").Reel>}
 */
export function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Asks JupyterLab, and elsewhere goes by the colour of the page's text. */
export function isDark() {
  const light = document.body.dataset.jpThemeLight;
  if (light) return light === "false";
  return Number(getComputedStyle(document.body).color.match(/\d+/g)?.[1]) > 140;
}

/**
 * Writes a number to the given significant digits.
 * @param {number} value
 */
export function number(value, digits = 5) {
  const size = Math.abs(value);
  const rounded = Number(value.toPrecision(digits));
  const plain = size === 0 || (size >= 1e-3 && size < 1e7);
  return (Number.isInteger(value) && plain ? String(value) : plain ? String(rounded) : rounded.toExponential()).replace(/-/g, "−");
}
