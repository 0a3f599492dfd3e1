// Names for the type check. The API's own types are generated from openapi.yaml.

import type { components } from "thinslice-api";
import type { VNodeChild } from "vue";

declare global {
  type Api = components["schemas"];
  type Prediction = Api["Prediction"];
  type DomainSummary = Api["DomainSummary"];
  type VersionDetail = Api["VersionDetail"];
  type Page<Item> = { items: Item[]; next_cursor: string | null };
  type Span = { start: number; end: number };

  type Child = VNodeChild;
  type InputChange = Event & { target: HTMLInputElement };
  type Problem = import("./shared/problems.js").Problem;
  type Task = import("./shared/tasks.js").Task;
  type Control = import("./shared/tasks.js").Control;
  type Reply<Data> = { data: Data | undefined; problem: Problem | null };
  type Trait = import("./shared/traits.js").Trait;
  type LocalClip = import("./score/clips.js").LocalClip;
  type Playback = import("./score/player.js").Playback;
  type Draft = import("./domains/draft.js").Draft;
  type DraftClip = import("./domains/draft.js").DraftClip;
}
