import { Method } from "../core/method.js";

export default class Thumbs extends Method {
  constructor(question, visit) {
    super(question, visit);
    for (const up of [true, false]) {
      const button = Object.assign(document.createElement("button"), { textContent: up ? "Thumb up" : "Thumb down" });
      button.dataset.answers = "";
      button.onclick = () => visit.answer({ up });
      document.querySelector("#answer").append(button);
    }
  }
}
