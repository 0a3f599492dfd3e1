// Requests to the public API. Paths are relative, so the page also works under a proxy's prefix.

import { currentKey, replaceKey } from "./key.js";

/** What went wrong and what to do: the service's problem details, or the page's own. */
export class Problem extends Error {
  constructor({ detail, code = "", status = 0, errors = [] }) {
    super(detail);
    Object.assign(this, { code, status, errors });
  }
}

const UNREACHABLE = {
  code: "unreachable",
  detail: "The service didn’t answer. Check that it is running, and try again.",
};

// XMLHttpRequest, since fetch doesn't report an upload's progress.
function send(method, path, key, { body, headers, onUpload, signal }) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const xhr = new XMLHttpRequest();
    const abort = () => xhr.abort();
    xhr.open(method, path);
    xhr.responseType = "json";
    for (const header of Object.entries(headers ?? {})) xhr.setRequestHeader(...header);
    if (key) xhr.setRequestHeader("Authorization", `Bearer ${key}`);
    if (onUpload) xhr.upload.onprogress = (event) => onUpload(event.loaded / event.total);
    xhr.onload = () => resolve(xhr);
    xhr.onerror = () => reject(new Problem(UNREACHABLE));
    xhr.onabort = () => reject(signal?.reason ?? new Problem(UNREACHABLE));
    xhr.onloadend = () => signal?.removeEventListener("abort", abort);
    signal?.addEventListener("abort", abort);
    xhr.send(body);
  });
}

export async function request(method, path, options = {}) {
  for (;;) {
    const key = currentKey();
    const { status, response } = await send(method, path, key, options);
    if (status < 300) return response;
    if (status !== 401) {
      const detail = `Something in front of the service answered ${status}. Check its proxy.`;
      throw new Problem({ status, detail, ...response });
    }
    if (!(await replaceKey(key))) {
      throw new Problem({
        status,
        detail: "This service needs an API key. Try again to enter one.",
      });
    }
  }
}

export const get = (path, signal) => request("GET", path, { signal });

export function put(path, value) {
  const headers = { "Content-Type": "application/json" };
  return request("PUT", path, { body: JSON.stringify(value), headers });
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
