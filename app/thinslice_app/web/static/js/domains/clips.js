// The clips in a form: those the domain already holds, and the files that are being added.

import { TRAITS } from "../shared/traits.js";

const isSame = (a, b) =>
  a.size === b.size && a.lastModified === b.lastModified && a.name === b.name;

export const labelCount = (clip) =>
  TRAITS.filter(({ id }) => typeof clip.labels[id] === "number").length;

export function storedClips(domain) {
  return (domain?.videos ?? []).map(({ filename, labels, subject }) => ({
    name: filename,
    labels: { ...labels },
    subject: subject ?? "",
    stored: true,
  }));
}

/** A file with a stored clip's name stands for that clip. Another with a taken name gets a number. */
export function addFile(clips, file) {
  if (clips.some((clip) => clip.file && isSame(clip.file, file))) return;
  const plain = file.name.normalize("NFC");
  const stored = clips.find((clip) => clip.name === plain && !clip.file);
  if (stored) return void (stored.file = file);
  const isTaken = (name) => clips.some((clip) => clip.name.toLowerCase() === name.toLowerCase());
  let name = plain;
  for (let number = 2; isTaken(name); number++)
    name = plain.replace(/(\.[^.]*)?$/, ` (${number})$1`);
  clips.push({ name, file, labels: {}, subject: "" });
}

/** The sliders' values as a label table, for new and edited clips. An untouched slider is no label. */
export function labelTable(clips) {
  const rows = clips
    .filter((clip) => clip.file || clip.edited)
    .map(({ name, subject, labels }) => ({
      video: name,
      subject,
      ...Object.fromEntries(TRAITS.map(({ id }) => [id, labels[id] ?? null])),
    }));
  return new File([JSON.stringify(rows)], "labels.json");
}
