// Plays the user's own file, with the followed face boxed and a slice on the timeline for each word.

import { button, fill, h } from "../shared/dom.js";
import { loadVideo } from "../shared/files.js";
import { clock } from "../shared/format.js";
import { faceTrack } from "./faces.js";

const UNPLAYABLE =
  "This browser can’t show the picture. The service reads many more kinds of video than browsers do.";
const LONGEST_LEAD = 2; // seconds of sound before the first frame that the service leaves out

export function player(file) {
  const video = h("video", { playsInline: true, preload: "auto" });
  const box = h("span.face-box", { hidden: true });
  const frame = h("div.frame", box);
  const note = h("p", { hidden: true }); // until the service has taken the file for a video
  const screen = h("div.screen", video, frame, note, h("bdi.filename", file.name));
  const toggle = button(
    "",
    () => (video.paused ? video.play().catch(() => {}) : video.pause()),
    "play.repeats",
  );
  const scrubber = h("input", {
    type: "range",
    ariaLabel: "Position",
    max: 0,
    step: 0.1,
    value: 0,
  });
  const marks = h("div.marks");
  const time = h("span.time");
  const transport = h("div.transport", toggle, h("div.timeline", marks, scrubber), time);
  const listeners = [];
  let faceAt = () => null;
  let scoredLength = 0; // a browser's recording may not declare its own
  let nextFrame = 0;
  // The service counts from the first frame, and a browser by the file's own timestamps.
  let origin = 0;
  const position = () => Math.max(0, video.currentTime - origin);

  function draw() {
    const now = position();
    const length = scoredLength || (Number.isFinite(video.duration) ? video.duration : 0);
    const edges = video.videoWidth ? faceAt(now) : null;
    box.hidden = !edges;
    if (edges) {
      const [left, top, right, bottom] = edges;
      box.style.inset = [top, 1 - right, 1 - bottom, left]
        .map((share) => `${share * 100}%`)
        .join(" ");
    }
    toggle.ariaLabel = video.paused ? "Play" : "Pause";
    time.textContent = `${clock(now)} / ${clock(length)}`;
    Object.assign(scrubber, { max: length, value: now, ariaValueText: clock(now) });
    marks.style.setProperty("--length", length || 1);
    listeners.forEach((listener) => listener(now));
    cancelAnimationFrame(nextFrame);
    if (!video.paused) nextFrame = requestAnimationFrame(draw);
  }

  function seek(seconds) {
    video.currentTime = origin + seconds;
    draw();
  }

  // A browser can report loaded data before it has a frame, so the frame's time is waited for.
  const firstFrame = new Promise((resolve) =>
    video.requestVideoFrameCallback((_, { mediaTime }) => resolve(mediaTime)),
  );

  async function findOrigin() {
    const start = video.currentTime;
    origin = start;
    const first = await firstFrame;
    if (video.currentTime === start && first - start <= LONGEST_LEAD) origin = first;
    draw();
  }

  for (const type of ["play", "pause", "seeked", "durationchange", "loadeddata"]) {
    video.addEventListener(type, draw);
  }
  video.addEventListener("loadeddata", findOrigin, { once: true });
  video.onresize = () => frame.style.setProperty("--ratio", video.videoWidth / video.videoHeight);
  video.onloadedmetadata = () => (note.textContent = video.videoWidth ? "" : UNPLAYABLE);
  video.onerror = () => {
    note.textContent = UNPLAYABLE;
    transport.hidden = true;
  };
  video.onclick = () => toggle.click();
  scrubber.oninput = () => seek(scrubber.valueAsNumber);
  loadVideo(video, file);
  draw();

  return {
    element: h("div.player", screen, transport),
    seek,
    close: () => loadVideo(video, null),
    onTime(listener) {
      listeners.push(listener);
      listener(position());
    },
    annotate({ alignment, duration, warnings }) {
      scoredLength = duration;
      note.hidden = false;
      faceAt = faceTrack(alignment?.faces ?? [], warnings);
      fill(
        marks,
        (alignment?.words ?? []).map(({ start, end }) =>
          h("i", { "--start": start, "--end": end }),
        ),
      );
      draw();
    },
  };
}
