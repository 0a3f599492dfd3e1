// Giving the keyboard to a labeller.

import { watchPostEffect } from "../../vendor/vue.js";

/**
 * Calls `takeFocus` whenever the draft asks for it. That waits while a task makes the form inert.
 * @param {Draft} draft
 * @param {() => void} takeFocus
 */
export function useFocusRequest(draft, takeFocus) {
  watchPostEffect(() => {
    if (!draft.wantsFocus || draft.task.running) return;
    draft.wantsFocus = false;
    takeFocus();
  });
}
