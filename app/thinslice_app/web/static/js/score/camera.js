// Recording from the camera. The camera is released however the recording ends.

import { Problem } from "../shared/api.js";
import { button, h } from "../shared/dom.js";

export const RECORDING_SECONDS = 15;

const ADVICE = {
  NotAllowedError: "The camera or microphone is blocked. Allow both for this page, and try again.",
  NotFoundError: "No camera and microphone were found. Connect them, or choose a video.",
  NotReadableError: "The camera is busy. Close the other program that uses it, and try again.",
};

async function openCamera() {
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

export function camera({ onClip, onCancel, onProblem }) {
  const video = h("video.mirrored", { muted: true, autoplay: true, playsInline: true });
  const label = h("span.recording", { role: "status" }, "Waiting for the camera");
  const left = h("span.time");
  const stop = button("Stop and score", () => recorder.stop(), "link");
  const bar = h("div.transport", label, left, stop, button("Discard", onCancel, "link"));
  let stream, recorder, timer;
  let closed = false;
  stop.hidden = true;

  function close() {
    closed = true;
    clearInterval(timer);
    stream?.getTracks().forEach((track) => track.stop());
  }

  async function start() {
    stream = await openCamera();
    if (closed) return close();
    video.srcObject = stream;
    recorder = new MediaRecorder(stream);
    recorder.ondataavailable = ({ data }) => {
      const name = data.type.includes("mp4") ? "recording.mp4" : "recording.webm";
      if (!closed) onClip(new File([data], name, { type: data.type }));
    };
    recorder.start();
    const end = performance.now() + RECORDING_SECONDS * 1000;
    timer = setInterval(() => {
      const seconds = Math.ceil((end - performance.now()) / 1000);
      left.textContent = `${seconds} s left`;
      if (seconds <= 0) recorder.stop();
    }, 100);
    label.textContent = "Recording. Talk about your day.";
    stop.hidden = false;
    stop.focus();
  }

  start().catch((problem) => closed || onProblem(problem));
  return { element: h("div.player", h("div.screen", video), bar), close, live: true };
}
