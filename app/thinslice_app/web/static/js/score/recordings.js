// Recordings live only in this tab. Whatever becomes of their results, they can be saved from here.

import { confirmLoss } from "../shared/dialog.js";
import { button, h } from "../shared/dom.js";
import { address, go, isAt } from "../store/address.js";
import { store } from "../store/state.js";
import { discardClip, isUnsaved, saveClip, score } from "./clips.js";

/** @param {LocalClip} clip */
export async function discardRecording(clip) {
  const text = "It has not been saved, and is kept only in this tab.";
  if (isUnsaved(clip) && !(await confirmLoss("Discard the recording?", text, "Discard it"))) return;
  discardClip(clip);
  if (isAt("score", clip.id)) go("score");
}

/** @param {LocalClip | null | undefined} shown The clip on the stage. */
export function recordings(shown) {
  const listed = store.clips.filter((clip) => isUnsaved(clip) || (clip.recorded && clip === shown));
  return listed.map((clip) => {
    const name = h("bdi", clip.file.name);
    const isElsewhere = clip !== shown;
    return h(
      "p.local-clip",
      { key: clip.key },
      h(
        "span",
        isElsewhere && clip.id ? h("a", { href: address("score", clip.id) }, name) : name,
        clip.saved ? " has been saved." : " is kept only in this tab.",
      ),
      h(
        "span.actions",
        isElsewhere && !clip.id && !clip.task.running && button("Score it", () => score(clip)),
        button("Save it", () => saveClip(clip)),
        button("Discard", () => discardRecording(clip)),
      ),
    );
  });
}
