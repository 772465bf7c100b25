"""Every word that a participant reads or hears: the [text] table of study.toml."""

import re
from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from pointjury.settings import Settings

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
    help_rank: str = _text("Drag the best card to place 1, or use the arrows under it.", "Its text.")
    help_tie_title: str = _text("No difference?", "Second instruction, if ties are allowed.")
    help_tie: str = _text("Press = between two cards that look the same.", "Its text.")
    help_look_title: str = _text("Look closer", "Third instruction.")
    help_look: str = _text("Click or tap a picture to see it large and flip between cards.", "Its text.")
    help_keys: str = _text(
        "Keyboard: Tab to a card. Arrow keys move it and Enter enlarges it. "
        "P pauses, + and - zoom, and Shift with an arrow key pans.",
        "Under the instructions.",
    )
    start_practice: str = _text("Try a practice question", "The button after the instructions.")
    practice: str = _text("Practice question", "In place of the progress count.")
    practice_hint: str = _text(
        "{card} has the fewest flaws, so it belongs in place 1.", "If practice ends with another card first."
    )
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
    pairs_quality_question: str = _text("Which looks better?", "Above a pair.")
    pairs_similarity_question: str = _text(
        "Which is closer to the original?", "Above a pair with its reference."
    )
    acr_question: str = _text("How good is the quality?", "Above a stimulus that is rated alone.")
    dsis_question: str = _text(
        "How annoying are the differences from the original?", "Above a DSIS question."
    )
    ccr_question: str = _text("How does the right one look, compared with the left?", "Above a CCR question.")
    hint: str = _text("Drag the cards into order.", "Under the question.")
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
    flip_hint: str = _text("Tap the picture or press F to flip to {card}.", "In the large view.")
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
    next_person: str = _text("Start for the next person", "In a lab: on the last screen and in the help.")
    leave: str = _text(
        "This person has not finished, and cannot come back to it on this browser.", "Asked before that."
    )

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
