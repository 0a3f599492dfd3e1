// Requests to the public API. Paths are relative, so the page also works under a proxy's prefix.

import { watch } from "../../vendor/vue.js";
import { store } from "../store/state.js";
import { Problem } from "./problems.js";

/**
 * @typedef {object} Options
 * @property {FormData | string} [body]
 * @property {Record<string, string>} [headers]
 * @property {XMLHttpRequestResponseType} [type]
 * @property {AbortSignal} [signal] It ends the request at once.
 * @property {{onProgress: (share: number) => void, cancel: AbortSignal}} [upload]
 */

/**
 * Cuts a cancelled upload short only while it is far from done. Any later, the service may start a
 * job for it, and that can be cancelled only once the reply has named it.
 * @param {XMLHttpRequest} xhr
 * @param {NonNullable<Options["upload"]>} upload
 */
function watchUpload(xhr, { onProgress, cancel }) {
  const began = performance.now();
  let progress = { loaded: 0, total: 0 };
  xhr.upload.onloadstart = xhr.upload.onprogress = (event) => {
    progress = event;
    onProgress(event.loaded / event.total || 0);
  };
  const timer = setInterval(() => {
    const left = progress.total - progress.loaded;
    const millisecondsLeft = (left * (performance.now() - began)) / progress.loaded;
    if (cancel.aborted && left > 100_000 && millisecondsLeft > 2000) xhr.abort();
  }, 500);
  xhr.addEventListener("loadend", () => clearInterval(timer));
}

/**
 * It uses XMLHttpRequest, since fetch doesn't report an upload's progress.
 * @type {(method: string, to: string, key: string | null, options: Options) =>
 *   Promise<XMLHttpRequest>}
 */
function send(method, to, key, { body, headers, type = "json", signal, upload }) {
  return new Promise((resolve, reject) => {
    if (signal?.aborted || upload?.cancel.aborted) throw new Problem({ code: "canceled" });
    const xhr = new XMLHttpRequest();
    const abort = () => xhr.abort();
    xhr.open(method, to);
    xhr.responseType = type;
    for (const header of Object.entries(headers ?? {})) xhr.setRequestHeader(...header);
    if (key) xhr.setRequestHeader("Authorization", `Bearer ${key}`);
    if (upload) watchUpload(xhr, upload);
    xhr.onload = () => resolve(xhr);
    xhr.onerror = () => reject(new Problem({ code: "unreachable" }));
    xhr.onabort = () => reject(new Problem({ code: "canceled" }));
    xhr.onloadend = () => signal?.removeEventListener("abort", abort);
    signal?.addEventListener("abort", abort);
    xhr.send(body);
  });
}

/** Shows the form for a key, and resolves when one has been entered. */
function askForKey() {
  store.needsKey = true;
  return new Promise((resolve) => watch(() => store.needsKey, resolve, { once: true }));
}

/** @type {(method: string, to: string, options?: Options) => Promise<any>} */
export async function request(method, to, options = {}) {
  for (;;) {
    const { key } = store;
    const { status, response } = await send(method, to, key, options);
    if (status < 300) return response;
    if (status !== 401) {
      const said =
        response instanceof Blob ? await new Response(response).json().catch(() => {}) : response;
      const detail = `Something in front of the service answered ${status}. Check its proxy.`;
      throw new Problem({ status, detail, ...said });
    }
    if (store.key === key) await askForKey();
  }
}

/** @param {string} from @param {AbortSignal} [signal] */
export const get = (from, signal) => request("GET", from, { signal });

/**
 * Resolves to null where there is no such thing.
 * @param {string} from
 * @param {AbortSignal} [signal]
 */
export const find = (from, signal) =>
  get(from, signal).catch((problem) => (problem.status === 404 ? null : Promise.reject(problem)));

/** @param {Record<string, any>} fields */
const given = (fields) => Object.entries(fields).filter(([, value]) => (value ?? "") !== "");

/**
 * A path from its parts, which may be any text, and from those parameters that have a value.
 * A first part such as `subjects:search` keeps its colon.
 * @param {[string, ...(string | number)[]]} parts
 * @param {Record<string, unknown>} parameters
 */
export function path([first, ...rest], parameters = {}) {
  const query = String(new URLSearchParams(given(parameters)));
  return `v1/${[first, ...rest.map(encodeURIComponent)].join("/")}${query && `?${query}`}`;
}

/**
 * A form of the fields that have a value. A list repeats its field.
 * @param {Record<string, unknown>} fields
 */
export function form(fields) {
  const body = new FormData();
  for (const [name, value] of given(fields)) {
    for (const each of [value].flat()) body.append(name, each);
  }
  return body;
}

/** @param {{status: string}} job */
export const isActive = (job) => job.status === "queued" || job.status === "running";

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
