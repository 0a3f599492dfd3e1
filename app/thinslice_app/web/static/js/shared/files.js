// Getting files from the user, checking them, and giving files back.

import { get } from "./api.js";
import { button } from "./dom.js";
import { megabytes } from "./format.js";
import { Problem } from "./problems.js";

export const VIDEOS = "video/*,.mkv,.ts,.m2ts,.mts,.flv,.3gp";
export const TABLES = ".csv,.tsv,.txt,.xlsx,.json,.jsonl";

/** @typedef {(files: File[]) => unknown} OnFiles */

/**
 * @type {(label: string, options: {accept: string, multiple?: boolean, kind?: string}, onFiles:
 *   OnFiles) => Child}
 */
export function chooser(label, { accept, multiple = false, kind }, onFiles) {
  function open() {
    const input = /** @type {HTMLInputElement} */ (document.getElementById("file-picker"));
    Object.assign(input, { accept, multiple, value: "" }); // The same file can be chosen again.
    input.onchange = () => {
      const files = [...(input.files ?? [])];
      input.value = "";
      if (files.length) onFiles(files);
    };
    input.click();
  }
  return button(label, open, kind);
}

/**
 * Attributes that make an element take dropped files and folders.
 * @param {OnFiles} onFiles
 */
export function takesDrops(onFiles) {
  /** @typedef {DragEvent & {currentTarget: Element, dataTransfer: DataTransfer}} Drag */
  /** @type {(event: Drag) => void} */
  function mark({ type, currentTarget, dataTransfer }) {
    const isOver = type === "dragover" && dataTransfer.types.includes("Files");
    currentTarget.toggleAttribute("data-dropping", isOver);
  }
  /** @param {Drag} event */
  async function onDrop(event) {
    mark(event);
    const found = [...event.dataTransfer.items].map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : (item.getAsFile() ?? []);
    });
    const files = (await Promise.all(found)).flat();
    if (files.length) onFiles(files);
  }
  return { onDragover: mark, onDragleave: mark, onDrop };
}

/** @param {any} entry A file or a folder. @returns {Promise<File[]>} */
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((...settle) => entry.file(...settle))];
  const reader = entry.createReader();
  const files = [];
  for (;;) {
    const batch = await new Promise((...settle) => reader.readEntries(...settle));
    if (!batch.length) return files;
    for (const each of batch) files.push(...(await filesIn(each)));
  }
}

export async function sampleClip() {
  const reply = await fetch("sample.mp4").catch(() => null);
  if (!reply?.ok) throw new Problem({ code: "unreachable" });
  return new File([await reply.blob()], "sample.mp4", { type: "video/mp4" });
}

/** @param {Blob} content @param {string} name */
export function save(content, name) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

/**
 * The file's SHA-256. It is null if the file can no longer be read, and on a page that has neither
 * HTTPS nor localhost, where browsers offer no digests.
 * @param {File} file
 */
export async function digestOf(file) {
  try {
    const digest = await crypto.subtle.digest("SHA-256", await file.arrayBuffer());
    return [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  } catch {
    return null;
  }
}

/**
 * The result that was made of this file. Names decide only where contents can't be compared.
 * @template {Pick<Prediction, "filename" | "sha256">} Result
 * @param {File} file
 * @param {Result[]} results
 */
export async function resultOf(file, results) {
  const digest = results.length ? await digestOf(file) : null;
  return results.find(({ sha256, filename }) =>
    digest && sha256 ? digest === sha256 : file.name.normalize("NFC") === filename,
  );
}

/**
 * Refuses a file before it is sent, since a refusal in mid-upload reaches a browser with no reason.
 * @param {File[]} files
 * @param {"max_upload_bytes" | "max_table_bytes"} limit
 */
export async function checkUpload(files, limit = "max_upload_bytes") {
  /** @type {Api["ServiceLimits"]} */
  const limits = await get("v1/limits");
  for (const file of files) {
    if (file.size > limits[limit]) {
      const sizes = `${megabytes(file.size)}, and the limit is ${megabytes(limits[limit])}`;
      throw new Problem({ detail: `${file.name} has ${sizes}. Choose a smaller file.` });
    }
    try {
      await file.slice(0, 1).arrayBuffer();
    } catch {
      const detail = `${file.name} was changed or moved after you chose it. Choose it again.`;
      throw new Problem({ detail });
    }
  }
  return limits;
}
