// The way from the browser to a running cell: comm messages on the kernel's WebSocket.
// GoNB's own script opens one too, but takes no account of a base URL or of HTTPS.
import { serverConfig } from "./element.js";

const unique = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export class Channel {
  /**
   * @param {string} kernel
   * @param {string} address
   * @param {(open: boolean) => void} changed
   */
  constructor(kernel, address, changed) {
    const config = serverConfig();
    const url = new URL(`${config.wsUrl || (config.baseUrl ?? "/")}api/kernels/${kernel}/channels`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    this.session = unique();
    url.searchParams.set("session_id", this.session);
    if (String(config.appendToken) === "true" && config.token) url.searchParams.set("token", config.token);
    this.address = address;
    this.comm = "";
    this.socket = new WebSocket(url);
    this.socket.onopen = () => this.post("comm_open", { comm_id: unique(), target_name: "gonb_comm", kernel_id: kernel, data: {} });
    this.socket.onclose = () => changed(false);
    this.socket.onmessage = ({ data }) => {
      // GoNB listens to the comm that was opened last, whoever opened it.
      if (typeof data !== "string" || !data.includes("#comm_open_ack")) return;
      const { content } = JSON.parse(data);
      if (content.data?.address !== "#comm_open_ack") return;
      this.comm = content.comm_id;
      changed(true);
    };
  }

  /**
   * @param {string} type
   * @param {object} content
   */
  post(type, content) {
    if (this.socket.readyState !== WebSocket.OPEN) return;
    const header = { msg_id: unique(), msg_type: type, session: this.session, username: "", version: "5.3" };
    this.socket.send(JSON.stringify({ channel: "shell", header, parent_header: {}, metadata: {}, content }));
  }

  /**
   * Sends a value as a JSON string, since GoNB cannot pass on arrays.
   * @param {object} value
   */
  send(value) {
    if (this.comm) this.post("comm_msg", { comm_id: this.comm, data: { address: this.address, value: JSON.stringify(value) } });
  }
}
