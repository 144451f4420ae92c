// For pages that have scripts of their own, reveal controls, or held attributes that people get.

import { addOn } from "../common.js";
import { drawCopies } from "../scripted/copies.js";
import { followParser, keepOffline, keepSchemes, noticeModels } from "../scripted/site_scripts.js";
import { drawAttributes, drawRaised, keepLinkRules } from "../scripted/styles.js";
import { speakAttributes } from "../scripted/spoken_attributes.js";

addOn("scripted", (runtime) => {
  const forScripts = [followParser, drawCopies, keepSchemes, noticeModels];
  const forPeople = [drawAttributes, drawRaised, keepLinkRules, speakAttributes];
  for (const start of [...forScripts, ...forPeople]) start(runtime);
  runtime.look(runtime.roots);
  // A sandbox, a full disk or a lost connection is no fault of the page's.
  addEventListener("load", () => keepOffline().catch(() => {}));
});
