// Dragging a card, by mouse, pen or finger. Which touches scroll is decided by touch-action in rank.css:
// the handle always drags, and on a board that scrolls a picture drags only after a long press.

import { clamp } from "../../core/boot.js";
import { swallowClick } from "../../core/presses.js";
import { viewer } from "../../core/viewer.js";

const SLOP = 6;
const LONG_PRESS_MS = 350;
const SCROLL_EDGE = 56;

const distance = ([x, y], { left, top, width, height }) =>
  Math.hypot(x - clamp(x, left, left + width), y - clamp(y, top, top + height));

/** Calls `begin(card)`, which returns {over(index), drop(), cancel()}, when a card of `list` is picked up. */
export function enableDragging(board, list, begin, signal) {
  let abandon = null;
  let lifted = false;

  // Browsers settle whether a touch may scroll as it starts, so this listener must be there beforehand.
  list.addEventListener("touchmove", (event) => lifted && event.cancelable && event.preventDefault(), { passive: false, signal });
  list.addEventListener("contextmenu", (event) => abandon && event.preventDefault(), { signal });

  board.addEventListener("pointerdown", onPress, { signal });

  function onPress(press) {
    if (abandon) return abandon(); // A second finger: this is a pinch.
    const card = press.target.closest("li.card");
    const onPicture = press.target.closest(".picture");
    const grips = onPicture ? !viewer.drag && !board.classList.contains("zoomed") : press.target.closest(".handle, .end");
    if (!card || !grips || press.button !== 0 || !press.isPrimary) return;

    const listening = new AbortController();
    const listen = (type, handle) => addEventListener(type, handle, { signal: listening.signal });
    const own = (handle) => (event) => event.pointerId === press.pointerId && handle(event);
    const onBoard = ({ clientX, clientY }) => {
      const { left, top } = board.getBoundingClientRect();
      return [clientX - left, clientY - top + board.scrollTop];
    };
    const start = onBoard(press);
    const hold = [start[0] - card.offsetLeft, start[1] - card.offsetTop];
    const waits = onPicture && press.pointerType !== "mouse" && board.classList.contains("scrolls");
    const timer = waits ? setTimeout(lift, LONG_PRESS_MS) : undefined;
    let [pointer, drag, slots, scrollRange] = [press];

    function lift() {
      slots = [...list.children].map((each) => ({
        left: each.offsetLeft,
        top: each.offsetTop,
        width: each.offsetWidth,
        height: each.offsetHeight,
      }));
      scrollRange = board.scrollHeight - board.clientHeight;
      lifted = true;
      drag = begin(card);
      card.classList.add("lifted");
      swallowClick();
      requestAnimationFrame(scrollNearEdges);
    }

    function follow() {
      const at = onBoard(pointer);
      const distances = slots.map((slot) => distance(at, slot));
      drag.over(distances.indexOf(Math.min(...distances)));
      card.style.transform = `translate(${at[0] - hold[0] - card.offsetLeft}px, ${at[1] - hold[1] - card.offsetTop}px)`;
    }

    function scrollNearEdges() {
      if (listening.signal.aborted || !scrollRange) return;
      const { top, bottom } = board.getBoundingClientRect();
      const y = pointer.clientY;
      const depth = y - clamp(y, top + parseFloat(getComputedStyle(board).scrollPaddingTop) + SCROLL_EDGE, bottom - SCROLL_EDGE);
      // Only towards where the pointer went: a card picked up near an edge must not run away.
      if (depth * (y - press.clientY) > 0) {
        board.scrollTop = clamp(board.scrollTop + clamp(depth / 4, -18, 18), 0, scrollRange);
        follow();
      }
      requestAnimationFrame(scrollNearEdges);
    }

    function end(how) {
      clearTimeout(timer);
      listening.abort();
      [abandon, lifted] = [null, false];
      if (!drag) return;
      card.classList.remove("lifted");
      drag[how]();
    }

    abandon = () => end("cancel");
    listen("pointermove", own((event) => {
      pointer = event;
      if (!drag && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > (waits ? 2 * SLOP : SLOP)) {
        if (waits) return abandon();
        lift();
      }
      if (drag) follow();
    }));
    listen("pointerup", own(() => end("drop")));
    listen("pointercancel", own(abandon));
    listen("keydown", (event) => event.key === "Escape" && abandon());
    listen("blur", abandon);
  }
}
