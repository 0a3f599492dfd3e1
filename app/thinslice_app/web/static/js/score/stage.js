// What the stage shows when it has no video, and the means to give it one.

import { onUnmounted, shallowRef, watch } from "../../vendor/vue.js";
import { button, h } from "../shared/dom.js";
import { chooser, resultOf, sampleClip, VIDEOS } from "../shared/files.js";
import { Problem } from "../shared/problems.js";
import { go, isAt } from "../store/address.js";
import { may, store } from "../store/state.js";
import { closeCamera, openCamera, RECORDING_SECONDS, recorder } from "./camera.js";
import { addClip, score } from "./clips.js";
import { discardRecording } from "./recordings.js";

export function invitation() {
  const advice = "One person, facing the camera and speaking. About 15 seconds is enough.";
  return h(
    "div.screen.invitation",
    h("span.face-box"),
    may("predict")
      ? [h("p.lead", "Drop a video here"), h("p", advice)]
      : h("p", "Your key can read results, but not make them."),
  );
}

/**
 * Stands in for the video of a result, which the user may have.
 * @param {Prediction} prediction
 * @param {Task} task
 */
export function absentVideo(prediction, task) {
  const { id, filename, sha256, subject } = prediction;
  /** @param {File} file */
  async function attach(file) {
    if (await resultOf(file, [prediction])) return addClip(file, { id, sha256, subject });
    const detail = `That is not the video that was scored, which was sent as ${filename}.`;
    throw new Problem({ detail });
  }
  return h(
    "div.absent",
    h(
      "div",
      h("p.lead", h("bdi", filename)),
      h("p.aside", "The service keeps no video of a result."),
    ),
    prediction.traits &&
      chooser("Play it from your device", { accept: VIDEOS }, ([file]) =>
        task.run(() => attach(file)),
      ),
  );
}

/**
 * The ways to get a clip: a file, the sample and the camera.
 * @param {Task} task
 */
export function useSources(task) {
  const stream = shallowRef(/** @type {MediaStream | null} */ (null));

  /** @param {File[]} files */
  function take([file]) {
    if (!may("predict")) return;
    task.clear();
    stream.value = null;
    score(addClip(file));
  }

  async function useSample() {
    const file = await task.run(sampleClip);
    if (file) take([file]);
  }

  async function record() {
    if (stream.value) return;
    const opened = await task.run(async ({ report, signal }) => {
      report("Waiting for the camera");
      const camera = await openCamera();
      // The browser may ask first, and meanwhile the user may have turned to something else.
      if (signal.aborted) closeCamera(camera);
      return camera;
    });
    if (!opened) return;
    store.staged = null;
    go("score");
    stream.value = opened;
  }

  /** @param {File | null} file @param {import("./camera.js").Intent} intent */
  function onEnd(file, intent) {
    stream.value = null;
    if (!file) return;
    const clip = addClip(file, { recorded: true });
    if (intent === "score") score(clip);
    else store.staged ??= clip;
    if (intent === "discard") discardRecording(clip);
  }

  watch(
    () => isAt("score"),
    (isAtStart) => {
      if (!isAtStart) stream.value = null;
    },
  );
  onUnmounted(task.clear);

  return {
    take,
    camera: () => stream.value && recorder({ stream: stream.value, onEnd }),
    buttons: () =>
      h(
        "div.actions.sources",
        chooser("Choose a video", { accept: VIDEOS, kind: "primary" }, take),
        button("Use the sample", useSample),
        button(`Record ${RECORDING_SECONDS} seconds`, record),
      ),
  };
}
