// Calls to the server. The session cookie goes with them.

const unreachable = "The server did not answer. Check that it is running, then try again.";

export class ApiError extends Error {
  /** @param {string} text the body of a failed reply */
  constructor(text) {
    /** @type {{error?: string, code?: string, errors?: {message: string}[]}} */
    let body;
    try {
      body = JSON.parse(text);
    } catch {
      body = {};
    }
    super(body.error ?? body.errors?.[0]?.message ?? (text || unreachable));
    this.code = body.code;
    this.text = text;
  }
}

/**
 * @param {string} url
 * @param {RequestInit} options
 * @returns {Promise<Response>}
 */
export async function send(url, options) {
  const reply = await fetch(url, options).catch((error) => {
    throw options.signal?.aborted ? error : new ApiError("");
  });
  if (!reply.ok) throw new ApiError(await reply.text());
  return reply;
}

/**
 * @param {string} method
 * @param {string} url
 * @param {unknown} [body]
 * @returns {Promise<any>}
 */
export async function call(method, url, body) {
  const headers = { Accept: "application/json", "Content-Type": "application/json" };
  const reply = await send(url, { method, headers, body: body === undefined ? null : JSON.stringify(body) });
  return reply.status === 204 ? null : reply.json();
}

/**
 * Fetches markup that one of our templates made. A failure comes as JSON.
 * @param {string} url
 * @param {AbortSignal} [signal]
 * @returns {Promise<string>}
 */
export async function fragment(url, signal) {
  return (await send(url, { headers: { Accept: "application/json" }, signal })).text();
}

/**
 * Sends a file, which fetch cannot do with progress.
 * @param {string} url
 * @param {File} file
 * @param {HTMLProgressElement} bar
 * @returns {Promise<any>}
 */
export function upload(url, file, bar) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = (event) => (bar.value = event.loaded / (event.total || 1));
    request.upload.onload = () => bar.removeAttribute("value");
    request.onerror = () => reject(new ApiError(""));
    request.onload = () => (request.status < 300 ? resolve(JSON.parse(request.responseText)) : reject(new ApiError(request.responseText)));
    request.open("POST", url);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.send(file);
  });
}

/**
 * Waits for the analysis of some streams.
 * @param {string[]} streams
 * @param {(message: string) => void} progress
 * @returns {Promise<any>}
 */
export async function analyze(streams, progress) {
  const reply = await send("/api/v1/analyze", { method: "POST", headers: { Accept: "application/x-ndjson" }, body: JSON.stringify({ streams }) });
  const reader = reply.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const chunk = await reader?.read();
    if (!chunk || chunk.done) throw new ApiError("");
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) {
      const event = JSON.parse(line);
      if (event.error) throw new ApiError(line);
      if (event.result) return event.result;
      progress(event.progress);
    }
  }
}
