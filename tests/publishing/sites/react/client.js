import { createElement } from "react";
import { hydrateRoot } from "react-dom/client";
import { App } from "./app.js";

window.hydrationErrors = [];
hydrateRoot(document.getElementById("root"), createElement(App), {
  onRecoverableError: (error) => window.hydrationErrors.push(error.message),
});
