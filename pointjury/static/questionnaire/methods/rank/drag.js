// Dragging a card, by mouse, pen or finger. Which touches scroll is decided by touch-action in the styles: the
// handle always drags, and on a board that scrolls a picture drags after a long press or a start to the side.

import { clamp } from "../../core/boot.js";
import { swallowClick } from "../../core/presses.js";
import { zoom } from "../../core/viewing/zoom.js";

const SLOP = 6;
const LONG_PRESS_MS = 350;
const SCROLL_EDGE = 56;

const outside = (at, start, length) => Math.abs(at - clamp(at, start, start + length));

/** The nearest slot of the nearest row, so that the empty end of the last row is the last place. */
function slotAt([x, y], slots) {
  const nearest = (some, distance) => some.reduce((best, slot) => (distance(slot) < distance(best) ? slot : best));
  const { top } = nearest(slots, (slot) => outside(y, slot.top, slot.height));
  const row = slots.filter((slot) => slot.top === top);
  return slots.indexOf(nearest(row, (slot) => outside(x, slot.left, slot.width)));
}

/**
 * Calls `begin(card)`, which returns {over(index), drop(), cancel()}, when a card is picked up.
 * `needsHold()` says whether a finger that moves up or down at once is scrolling.
 */
export function enableDragging({ root: board, list }, { begin, needsHold, signal }) {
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
    const grips = onPicture ? !zoom.takesDrags : press.target.closest(".handle, .end");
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
    const byFinger = onPicture && press.pointerType !== "mouse";
    const waits = byFinger && needsHold();
    const timer = byFinger ? setTimeout(lift, LONG_PRESS_MS) : undefined;
    let [pointer, drag, slots, scrollRange] = [press];

    function lift() {
      clearTimeout(timer);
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
      drag.over(slotAt(at, slots));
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
      const [dx, dy] = [event.clientX - press.clientX, event.clientY - press.clientY].map(Math.abs);
      if (!drag && Math.hypot(dx, dy) > (waits ? 2 * SLOP : SLOP)) {
        if (waits && dy >= dx) return abandon();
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
