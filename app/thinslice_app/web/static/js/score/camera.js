// Recording from the camera. The camera is released however the recording ends.

import { onUnmounted, ref } from "../../vendor/vue.js";
import { button, component, h, REVEALED } from "../shared/dom.js";
import { Problem } from "../shared/problems.js";

export const RECORDING_SECONDS = 15;

/** @type {Record<string, string>} */
const ADVICE = {
  NotAllowedError: "The camera or microphone is blocked. Allow both for this page, and try again.",
  NotFoundError: "No camera and microphone were found. Connect them, or choose a video.",
  NotReadableError: "The camera is busy. Close the other program that uses it, and try again.",
};

export async function openCamera() {
  if (!navigator.mediaDevices) {
    throw new Problem({
      detail: "Browsers lend the camera only over HTTPS or on localhost. Choose a video instead.",
    });
  }
  // The model learnt from ordinary recordings, not from sound cleaned up for calls.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const video = { facingMode: "user", width: 640, height: 360 };
  return navigator.mediaDevices.getUserMedia({ audio, video }).catch((error) => {
    const detail =
      ADVICE[error.name] ?? `The camera didn’t start (${error.message}). Choose a video instead.`;
    throw new Problem({ detail });
  });
}

/** @param {MediaStream} stream */
export function closeCamera(stream) {
  for (const track of stream.getTracks()) track.stop();
}

/**
 * Named by its time, so that saved recordings can be told apart.
 * @param {Blob} data
 */
function recordingOf(data) {
  const time = new Date().toLocaleString("sv").replace(" ", "-").replaceAll(":", "");
  const name = `recording-${time}.${data.type.includes("mp4") ? "mp4" : "webm"}`;
  return new File([data], name, { type: data.type });
}

/**
 * Records for as long as it is shown. `onEnd` gets whatever it caught, also when the user leaves.
 * @typedef {"score" | "discard" | "keep"} Intent
 * @type {(props: {stream: MediaStream, onEnd: (file: File | null, intent: Intent) => void}) =>
 *   Child}
 */
export const recorder = component(["stream", "onEnd"], ({ stream, onEnd }) => {
  const media = new MediaRecorder(stream);
  const end = performance.now() + RECORDING_SECONDS * 1000;
  const secondsLeft = ref(RECORDING_SECONDS);
  const askBeforeLeaving = (/** @type {Event} */ event) => event.preventDefault();
  /** @type {Intent} If the recorder stops by itself, the camera was unplugged. */
  let intent = "score";

  /** @param {Intent} next */
  function finish(next) {
    clearInterval(timer);
    removeEventListener("beforeunload", askBeforeLeaving);
    if (media.state !== "inactive") intent = next;
    media.stop();
    closeCamera(stream);
  }

  const timer = setInterval(() => {
    secondsLeft.value = Math.ceil((end - performance.now()) / 1000);
    if (secondsLeft.value <= 0) finish("score");
  }, 100);
  media.ondataavailable = ({ data }) => onEnd(data.size ? recordingOf(data) : null, intent);
  media.start();
  addEventListener("beforeunload", askBeforeLeaving);
  onUnmounted(() => finish("keep"));

  const focused = { onVnodeMounted: (/** @type {{el: HTMLElement}} */ { el }) => el.focus() };
  const video = { srcObject: stream, muted: true, autoplay: true, playsinline: true };
  return () =>
    h(
      "div.player",
      REVEALED,
      h("div.screen", h("video.mirrored", video)),
      h(
        "div.recorder",
        h("span.recording", { role: "status" }, "Recording. Talk about your day."),
        h("span.time", `${secondsLeft.value} s left`),
        button("Stop and score", () => finish("score"), "link", focused),
        button("Discard", () => finish("discard"), "link"),
      ),
    );
});
