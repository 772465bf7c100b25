"""Every word that a participant reads or hears: the [text] table of study.toml."""

import re
from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator, model_validator

from pointjury.settings import Settings
from pointjury.tables import name_key

PLACEHOLDER = re.compile(r"\{(.*?)\}")


def _text(default: str, where: str) -> Any:
    return Field(default=default, min_length=1, description=where)


class Texts(Settings):
    """All that participants read, in any language. The page fills in words in {braces}."""

    language: str = Field(default="en", description="The language's tag, such as de, zh-Hant or ar.")
    direction: Literal["auto", "ltr", "rtl"] = Field(default="auto", description="auto follows the language.")

    needs_script: str = _text(
        "The study has not started. Reload the page, or try a recent browser with JavaScript switched on.",
        "If the page cannot run.",
    )
    consent_heading: str = _text("Before you begin", "Above the consent text.")
    duration: str = _text("{total} questions, about {minutes} min", "Under the study's title.")
    agree: str = _text("I agree and want to take part", "The consent button.")
    decline: str = _text("I do not agree", "Beside it.")
    declined: str = _text("Nothing was recorded. You can close this page.", "After declining.")
    about_heading: str = _text("About you", "Above the demographic questions.")
    optional: str = _text("optional", "After a question that may be skipped.")
    proceed: str = _text("Continue", "The button between screens.")
    back: str = _text("Go back", "The button that returns.")

    help_heading: str = _text("How it works", "Above the instructions, and the button that reopens them.")
    help_rank_title: str = _text("Put the cards in order", "First instruction.")
    help_rank: str = _text(
        "Drag every card to its place, from the best in place 1 to the worst in the last place. "
        "The arrows under a card move it too.",
        "Its text.",
    )
    help_rank_touch: str = _text(
        "Hold a card, then drag it. Every place counts, from the best in place 1 to the worst in the last.",
        "The same on a touch screen.",
    )
    help_tie_title: str = _text("No difference?", "Second instruction, if ties are allowed.")
    help_tie: str = _text("Use the round = button between two cards that look the same.", "Its text.")
    help_look_title: str = _text("Look closer", "Third instruction.")
    help_look: str = _text("Click a picture to see it large and flip between cards.", "Its text.")
    help_look_touch: str = _text(
        "Tap a picture to see it large and flip between cards.", "The same on a touch screen."
    )
    help_keys: str = _text(
        "Keyboard: Tab to a card. Arrow keys move it and Enter enlarges it.", "Under the instructions."
    )
    help_keys_zoom: str = _text("+ and - zoom, and Shift with an arrow key pans.", "Follows it.")
    help_keys_pause: str = _text("P pauses.", "Follows that, where the pictures can be paused.")
    help_watch_title: str = _text("Watch first", "First instruction for ratings and pairs.")
    help_watch: str = _text("You can answer once you have seen it all the way through.", "Its text.")
    help_rate_title: str = _text("Give your rating", "Second instruction for ratings.")
    help_rate: str = _text("Choose the level that fits best. That takes you to the next one.", "Its text.")
    help_slide: str = _text("Move the slider to any point that fits.", "Its text for a continuous scale.")
    help_rate_look: str = _text("Click a picture to see it large.", "Third instruction's text for ratings.")
    help_rate_look_touch: str = _text("Tap a picture to see it large.", "The same on a touch screen.")
    help_rate_keys: str = _text("Keyboard: the number of a level chooses it.", "Under those instructions.")
    help_pair_title: str = _text("Choose one", "Second instruction for pairs.")
    help_pair: str = _text("Choose a picture, or the button under it. If you are unsure, guess.", "Its text.")
    help_pair_look: str = _text(
        "The button in a picture's corner shows it large.", "Third instruction's text for pairs."
    )
    help_pair_keys: str = _text("Keyboard: 1 and 2 choose a picture.", "Under those instructions.")
    start_practice: str = _text("Try a practice question", "The button after the instructions.")
    practice: str = _text("Practice question", "In place of the progress count.")
    practice_hint: str = _text(
        "{card} has the fewest flaws, so it belongs in place 1.", "If practice ends with another card first."
    )
    practice_last: str = _text(
        "Every place counts. {card} has the most flaws, so it belongs in the last place.",
        "If practice ends with another card last.",
    )
    practice_pair: str = _text("{card} has fewer flaws.", "If the other card of a practice pair is chosen.")
    practice_best: str = _text("This is an example of the best quality.", "Above a practice rating.")
    practice_worst: str = _text("This is an example of the worst quality.", "Above the second.")
    practice_middle: str = _text("This one lies in between.", "Above the third.")
    practice_skip: str = _text("Continue anyway", "Leaves the practice all the same.")

    quality_title: str = _text("Judge the quality", "Heads the part without the reference.")
    quality_intro: str = _text(
        "Each page shows several versions of one object. Order them by how good they look to you. "
        "There are no right or wrong answers.",
        "Opens that part.",
    )
    quality_question: str = _text("Rank these from best to worst", "Above its cards.")
    quality_best: str = _text("Best", "On its first card.")
    quality_worst: str = _text("Worst", "On its last card.")
    similarity_title: str = _text("Compare with the original", "Heads the part with the reference.")
    similarity_intro: str = _text(
        "Each page shows the original object beside several versions of it. "
        "Order them by how closely they match the original.",
        "Opens that part.",
    )
    similarity_question: str = _text("Rank by likeness to the original", "Above its cards.")
    similarity_best: str = _text("Most alike", "On its first card.")
    similarity_worst: str = _text("Least alike", "On its last card.")
    hint: str = _text("Drag the cards into order.", "Under the question.")
    hint_touch: str = _text("Hold a card, then drag it to its place.", "The same on a touch screen.")
    hint_bar: str = _text("Drag a card by the bar under it.", "The same while dragging moves the view.")

    pairs_quality_title: str = _text("Which looks better?", "Heads the pairs without the reference.")
    pairs_quality_intro: str = _text(
        "Each page shows two versions of one object. Choose the one that looks better to you. "
        "There are no right or wrong answers.",
        "Opens that part.",
    )
    pairs_quality_question: str = _text("Which one looks better?", "Above its cards.")
    pairs_similarity_title: str = _text("Compare with the original", "Heads the pairs with the reference.")
    pairs_similarity_intro: str = _text(
        "Each page shows the original object and two versions of it. Choose the one that matches it better.",
        "Opens that part.",
    )
    pairs_similarity_question: str = _text("Which one is more like the original?", "Above its cards.")
    choose: str = _text("Choose {letter}", "The button under each card of a pair.")
    same: str = _text("They look the same", "The third button, if ties are allowed.")
    acr_title: str = _text("Judge the quality", "Heads an ACR study.")
    acr_intro: str = _text(
        "Each page shows one object. Rate how good its quality is, not how much you like the object. "
        "There are no right or wrong answers.",
        "Opens it.",
    )
    acr_question: str = _text("How good is the quality?", "Above its card.")
    dsis_title: str = _text("Compare with the original", "Heads a DSIS study.")
    dsis_intro: str = _text(
        "Each page shows the original object beside a version of it. Rate the flaws that you see in that "
        "version, compared with the original. There are no right or wrong answers.",
        "Opens it.",
    )
    dsis_question: str = _text("How annoying are the differences from the original?", "Above its cards.")
    ccr_title: str = _text("Compare two versions", "Heads a CCR study.")
    ccr_intro: str = _text(
        "Each page shows two versions of one object. Rate the quality of the second against the first. "
        "There are no right or wrong answers.",
        "Opens it.",
    )
    ccr_question: str = _text("Compared with {first}, the quality of {second} is…", "Above its cards.")
    rated: str = _text("Version to rate", "The name of the card beside the reference.")
    watch: str = _text("Watch it through once, then answer.", "Until a whole turn has been seen.")
    scroll: str = _text("Scroll down to see every picture.", "While a picture was never in sight.")
    break_title: str = _text("Time for a short break", "Heads a break.")
    break_text: str = _text(
        "Rest your eyes for a minute or two, and continue when you are ready. Your answers so far are saved.",
        "Its text.",
    )

    progress: str = _text("Question {number} of {total}", "Beside the progress bar.")
    preview: str = _text("Preview: nothing is stored", "Shown in the researcher's preview.")

    reference: str = _text("Original", "The reference's name.")
    card: str = _text("Card {letter}", "A card's name.")
    letters: str = _text("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "One character a card. Numbers follow the last.")
    earlier: str = _text("Move {card} one place up", "An arrow under a card.")
    later: str = _text("Move {card} one place down", "The other arrow.")
    tie: str = _text("{card} looks the same as {other}", "The = between two cards.")
    enlarge: str = _text("See {card} large", "A picture, for screen readers.")
    placed: str = _text("{card} is in place {place} of {count}.", "Announces a move.")
    tied: str = _text("{card} and {other} share place {place}.", "Announces a tie.")

    help_turn: str = _text("Drag a picture to turn and tilt the object.", "An instruction in 3D.")
    help_keys_turn: str = _text("I, J, K and L turn it.", "Among the keys, in 3D.")
    turn_it: str = _text("Drag a picture to turn the object.", "Until it has been turned far enough.")
    needs_webgl: str = _text(
        "This study shows 3D objects, which this browser cannot draw. Please try another browser or device.",
        "Before consent, without WebGL.",
    )
    too_slow: str = _text(
        "This device is too slow for the 3D objects of this study. Please try a faster one.",
        "Before consent, on a slow device.",
    )

    screen_size_title: str = _text("Measure your screen", "Heads the check with a bank card.")
    screen_size_help: str = _text(
        "Hold a bank card, or any card of that size, upright against the screen. "
        "Move the slider until the blue card is exactly as wide. Nothing is read from your card.",
        "Its instructions.",
    )
    screen_size_slider: str = _text("Width of the blue card", "Its slider, for screen readers.")
    screen_size_done: str = _text("They are equally wide", "Its button.")
    acuity_title: str = _text("Where is the gap?", "Heads the check of acuity.")
    acuity_help: str = _text(
        "Sit about 50 cm (an arm's length) from the screen, with glasses if you wear them. "
        "The white square holds a tiny ring with a gap. Choose the ring that matches it.",
        "Its instructions.",
    )
    directions: list[str] = Field(
        default=["Top", "Top right", "Right", "Bottom right", "Bottom", "Bottom left", "Left", "Top left"],
        min_length=8,
        max_length=8,
        description="Its answers, for screen readers.",
    )
    colour_vision_title: str = _text("Which digit do you see?", "Heads the check of colour vision.")
    colour_vision_help: str = _text("Switch off any night mode or colour filter first.", "Its instructions.")
    colour_vision_none: str = _text("None", "Its answer for no digit.")
    brightness_title: str = _text("Count the faint shapes", "Heads the check of brightness.")
    brightness_help: str = _text(
        "Some of these squares hold a circle or a triangle. Look closely at the dark and the light ones too.",
        "Its instructions.",
    )
    brightness_circles: str = _text("Circles", "Its first question.")
    brightness_triangles: str = _text("Triangles", "Its second.")
    brightness_again: str = _text(
        "That was not right. Turn up your screen's brightness, avoid glare, and try these new squares.",
        "After a wrong count.",
    )
    check_progress: str = _text("Picture {number}", "In a check with several pictures.")
    trap_card: str = _text(
        "This question checks your attention. Whatever you see, choose card {letter} as the best.",
        "Above a trap question with cards to choose from.",
    )
    trap_rating: str = _text(
        "This question checks your attention. Whatever you see, answer “{label}”.", "The same with a scale."
    )
    screened_out: str = _text(
        "Unfortunately you cannot go on with this study. Thank you for your time.", "After a failed check."
    )

    play: str = _text("Play", "Starts the turn.")
    pause: str = _text("Pause", "Stops it.")
    angle: str = _text("Angle", "The slider that turns every card.")
    views: list[str] = Field(
        default=["Front", "Back", "Left", "Right", "Top", "Bottom"],
        min_length=6,
        max_length=6,
        description="The six views.",
    )
    zoom_in: str = _text("Zoom in", "A button.")
    zoom_out: str = _text("Zoom out", "A button.")
    zoom_reset: str = _text("Show the whole object", "The button between them.")
    large_view: str = _text("Large view", "Its name for screen readers.")
    flip_hint: str = _text("Click the picture or press F to flip to {card}.", "In the large view.")
    flip_hint_touch: str = _text("Tap the picture to flip to {card}.", "The same on a touch screen.")
    detail: str = _text("Full detail", "Loads the large stills.")
    close: str = _text("Close", "Closes the large view and the instructions.")

    next: str = _text("Next", "Sends an answer.")
    more: str = _text("More cards", "On that button while some cards were never scrolled into sight.")
    wait: str = _text("Wait {seconds} s", "On that button until the cards were shown long enough.")
    unchanged: str = _text(
        "The cards are still in the order in which they appeared. Is this your ranking?",
        "Asked before an untouched order is sent.",
    )
    unchanged_yes: str = _text("Yes, this is my ranking", "Confirms it.")
    loading: str = _text("Loading the pictures…", "While media loads.")
    load_failed: str = _text("A picture did not load. Trying again…", "While a download is retried.")
    no_video: str = _text(
        "This browser cannot play the study's videos. Please open the link in a current Chrome, Edge or "
        "Firefox on a computer.",
        "Before consent, if the videos would not play.",
    )
    retry: str = _text("Try now", "Retries at once.")
    saving: str = _text("Saving…", "While an answer is sent.")
    unsent: str = _text(
        "Your answer is not saved yet. It is kept on this device, and we keep trying to send it.",
        "While the server or the network is down.",
    )
    offline: str = _text("The study cannot be reached. Trying again…", "The same, with no answer waiting.")
    refused: str = _text(
        "The study could not accept this. Reload the page to carry on.", "If the server refuses a request."
    )
    already_answered: str = _text(
        "This question was already answered in another tab or on another device. "
        "That answer stays, and the one given here was not stored.",
        "If a page that was left open answers differently.",
    )
    not_joined: str = _text(
        "The study no longer holds your place or your answers. Reload the page if you want to begin again.",
        "To someone who was erased.",
    )
    reload: str = _text("Reload", "The button under it.")
    needs_cookies: str = _text(
        "This study needs a cookie to keep your place. Allow cookies for this site and reload the page.",
        "If the browser refuses cookies.",
    )
    needs_id: str = _text(
        "This link is incomplete. Please open the study from the site that invited you.",
        "If a panel's id is missing from the link.",
    )
    enter_id: str = _text("Participant id", "In a lab that requires ids, the field that asks for one.")
    small_screen: str = _text(
        "This study needs a window of at least {width} × {height} pixels. "
        "Enlarge the window, turn your device or use a larger screen.",
        "If the window is too small.",
    )
    closed: str = _text("This study is closed. Thank you for your interest.", "When it is closed.")
    full: str = _text("This study has all the participants it needs. Thank you.", "When the cap is reached.")
    done_heading: str = _text("Thank you!", "Heads the last screen.")
    done: str = _text("All your answers are saved.", "Its text.")
    completion_link: str = _text("Complete the study", "The link back to a panel.")
    completion_code: str = _text("Your completion code", "Above a panel's code.")
    next_person: str = _text("Start for the next person", "In a lab: on the last screens and in the help.")
    leave: str = _text(
        "This person has not finished, and cannot come back to it on this browser.", "Asked before that."
    )

    @model_validator(mode="before")
    @classmethod
    def _touch_follows(cls, typed: Any) -> Any:
        """A text of the user's own also serves touch screens, unless they wrote one for those."""
        if not isinstance(typed, dict):
            return typed
        given = {name_key(key): text for key, text in typed.items()}
        unset = cls.model_fields.keys() - given.keys()
        return typed | {f"{key}_touch": text for key, text in given.items() if f"{key}_touch" in unset}

    @field_validator("language")
    @classmethod
    def _language_tag(cls, typed: str) -> str:
        tag = typed.strip().replace("_", "-")
        if not re.fullmatch(r"[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-[0-9]{3})?", tag.lower()):
            raise ValueError(f"'{typed}' is not a language tag. Write one such as en, pt-BR or zh-Hant")
        return tag

    @field_validator("letters")
    @classmethod
    def _distinct_letters(cls, letters: str) -> str:
        if len(set(letters)) < len(letters) or not letters.isalnum():
            raise ValueError("each card needs a letter of its own. Write them in one run, such as ABC")
        return letters

    @field_validator("*")
    @classmethod
    def _known_placeholders(cls, text: Any, info: ValidationInfo) -> Any:
        """A translated placeholder would reach participants as it stands."""
        if isinstance(text, str) and info.field_name:
            known = PLACEHOLDER.findall(cls.model_fields[info.field_name].default)
            for name in PLACEHOLDER.findall(text):
                if name not in known:
                    allowed = ", ".join(f"{{{word}}}" for word in known)
                    remedy = f"Use {allowed}" if known else "Remove the braces"
                    raise ValueError(f"the page cannot fill in {{{name}}}. {remedy}")
        return text
