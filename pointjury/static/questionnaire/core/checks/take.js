// Checks of a participant's screen and eyes. The server says which is next, and judges the result.

import { call } from "../api.js";
import acuity from "./acuity.js";
import brightness from "./brightness.js";
import colourVision from "./colour-vision.js";
import screenSize from "./screen-size.js";

const CHECKS = { screen_size: screenSize, acuity, colour_vision: colourVision, brightness };

/** Resolves once the server holds the result. */
export async function takeCheck(check) {
  const result = await CHECKS[check.name](check);
  await call("check", { name: check.name, ...result }, (reply) => reply.stored);
}
