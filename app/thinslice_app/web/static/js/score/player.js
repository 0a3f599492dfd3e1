// Plays the user's own file, with the scored person's face boxed.

import { onUnmounted, reactive, ref, watch } from "../../vendor/vue.js";
import { button, component, h } from "../shared/dom.js";
import { clock } from "../shared/format.js";
import { faceAt, openingTime } from "./faces.js";

/**
 * Where the player is, for the timeline, the transcript and the windows. Times are the service's.
 * @typedef {{time: number, length: number, seek: ((seconds: number) => void) | null}} Playback
 */

const UNPLAYABLE =
  "This browser can’t show the picture. The service reads many more kinds of video than browsers do.";
const LONGEST_LEAD = 2; // The service leaves out this many seconds of sound before the first frame.

/**
 * @type {(props: {key: number, file: File, prediction?: Prediction, playback: Playback}) => Child}
 */
export const player = component(["file", "prediction", "playback"], (props) => {
  const { file, playback } = props;
  const src = URL.createObjectURL(file);
  const video = ref(/** @type {HTMLVideoElement | null} */ (null));
  const state = reactive({ paused: true, ratio: 0, unplayable: false, hasOrigin: false });
  let origin = 0; // The service counts from the first frame, and a browser by the file's own times.
  let isUntouched = true;
  let nextFrame = 0;

  function follow() {
    cancelAnimationFrame(nextFrame);
    if (!video.value) return;
    const { currentTime, duration, paused, videoWidth, videoHeight } = video.value;
    playback.time = Math.max(0, currentTime - origin);
    playback.length = Number.isFinite(duration) ? duration : 0; // A recording may declare none.
    Object.assign(state, { paused, ratio: videoWidth / videoHeight || 0 });
    if (!paused) nextFrame = requestAnimationFrame(follow);
  }

  /** @param {number} seconds */
  function seek(seconds) {
    isUntouched = false;
    // Browsers round a seek down, which would light the word before.
    if (video.value) video.value.currentTime = origin + seconds + 0.005;
    follow();
  }

  function toggle() {
    isUntouched = false;
    if (video.value?.paused) video.value.play().catch(() => {});
    else video.value?.pause();
  }

  /**
   * A browser can report loaded data before it has a frame, so the frame's time is waited for.
   * @param {{el: HTMLVideoElement}} vnode
   */
  async function findOrigin({ el }) {
    const firstFrame = new Promise((resolve) =>
      el.requestVideoFrameCallback((_, { mediaTime }) => resolve(mediaTime)),
    );
    await new Promise((resolve) => el.addEventListener("loadeddata", resolve, { once: true }));
    origin = el.currentTime;
    state.unplayable = !el.videoWidth;
    const first = await firstFrame;
    if (el.currentTime === origin && first - origin <= LONGEST_LEAD) origin = first;
    state.hasOrigin = true;
    follow();
  }

  watch(
    () => (state.hasOrigin && props.prediction ? openingTime(props.prediction) : 0),
    (time) => time && isUntouched && seek(time),
  );
  Object.assign(playback, { time: 0, length: 0, seek });
  onUnmounted(() => {
    cancelAnimationFrame(nextFrame);
    URL.revokeObjectURL(src);
    if (playback.seek === seek) Object.assign(playback, { time: 0, length: 0, seek: null });
  });

  const attributes = {
    ref: video,
    src,
    playsinline: true,
    preload: "auto",
    onVnodeMounted: findOrigin,
    onClick: toggle,
    onError: () => (state.unplayable = true),
    ...{ onPlay: follow, onPause: follow, onSeeked: follow },
    ...{ onResize: follow, onDurationchange: follow },
  };

  return () => {
    const { prediction } = props;
    const box = state.ratio > 0 && faceAt(prediction?.alignment?.faces ?? [], playback.time);
    const margins = box ? [box[1], 1 - box[2], 1 - box[3], box[0]] : [];
    const inset = margins.map((share) => `${share * 100}%`).join(" ");
    const length = prediction?.duration ?? playback.length;
    return h(
      "div.screen.player",
      h("video", attributes),
      h(
        "div.frame",
        { style: { "--ratio": state.ratio || 1 } },
        box && h("span.face-box", { style: { inset } }),
      ),
      state.unplayable && prediction && h("p", UNPLAYABLE),
      h("bdi.filename", file.name),
      state.ratio > 0 &&
        h(
          "div.transport",
          button("", toggle, "play.repeats", { "aria-label": state.paused ? "Play" : "Pause" }),
          h("span.time", `${clock(playback.time)} / ${clock(length)}`),
        ),
    );
  };
});
