// Reloads a page that shows streams still to be analyzed, once they have been.
import { call } from "./api.js";

/** @param {HTMLElement} root */
export function start(root) {
  const check = async () => {
    const status = await call("GET", "/api/v1/status").catch(() => null);
    const typing = document.activeElement instanceof HTMLInputElement;
    if (status?.pending === 0 && status.jobs === 0 && root.isConnected && !typing) location.reload();
    else setTimeout(check, 2000);
  };
  setTimeout(check, 1000);
}
