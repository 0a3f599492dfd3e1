// Plays one clip of a draft: the user's file, or the one that the service holds.

import { onUnmounted, ref } from "../../vendor/vue.js";
import { path, request } from "../shared/api.js";
import { button, component, h } from "../shared/dom.js";
import { newTask } from "../shared/tasks.js";

/** @param {HTMLVideoElement | null | undefined} video */
export function toggle(video) {
  if (video?.paused)
    video.play().catch(() => {}); // A browser may want a click first.
  else video?.pause();
}

/** @typedef {{draft: Draft, clip: DraftClip, attributes: Record<string, unknown>}} Props */

/** @type {(props: Props & {key: string}) => Child} */
const player = component(["draft", "clip", "attributes"], (props) => {
  const { draft, clip } = props;
  const task = newTask();
  const [src, isUnplayable] = [ref(""), ref(false)];

  async function load() {
    const from = path(["domains", draft.domain, "clips", clip.name], {
      version: draft.base?.version,
    });
    const file =
      clip.file ?? (await task.run(({ signal }) => request("GET", from, { type: "blob", signal })));
    if (file) src.value = URL.createObjectURL(file);
  }

  function content() {
    if (task.problem) return h("p", task.problem.message, " ", button("Try again", load, "link"));
    if (isUnplayable.value) return h("p", "This browser can’t play the file.");
    if (!src.value) return h("p", "Loading the clip");
    const onError = () => (isUnplayable.value = true);
    return h("video", {
      src: src.value,
      controls: true,
      playsinline: true,
      onError,
      ...props.attributes,
    });
  }

  load();
  onUnmounted(() => {
    task.clear();
    URL.revokeObjectURL(src.value);
  });
  return () => h("div.screen", content());
});

/** @param {Props} props */
export function screen(props) {
  const { name, file, stored } = props.clip;
  if (stored?.set_aside && !file)
    return h("div.screen", h("p", `It was set aside. ${stored.set_aside}`));
  // In another version, the same name may stand for another video.
  const identity = file ? [file.size, file.lastModified] : [props.draft.base?.version];
  return player({ key: [name, ...identity].join(), ...props });
}
