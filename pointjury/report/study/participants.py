"""The report's section on who took part, how long they took, and what screening found."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pointjury.report.cells import cell, counted, interval, number, p_value
from pointjury.report.document import Section
from pointjury.report.study.facts import Facts, by_agreement, where
from pointjury.report.study.findings import verdict
from pointjury.report.style import Margins, panels

_NO_ANSWER = "No answer"


def add_participants(section: Section, facts: Facts) -> None:
    people = facts.people[facts.people["participant"].isin(facts.answers["participant"].unique())]
    if silent := len(facts.people) - len(people):
        section.paragraph(
            f"This leaves out {counted(silent, 'participant')} who consented but answered nothing."
        )
    _add_demographics(section.subsection("Demographics"), facts, people)
    _add_times(section.subsection("Times"), facts, people)
    _add_screening(section.subsection("Screening"), facts)
    if facts.results.alternatives:
        _add_both_ways(section.subsection("The results both ways"), facts)


def _add_demographics(section: Section, facts: Facts, people: pd.DataFrame) -> None:
    questions = [
        (asked["label"], people[f"about_{key}"], asked["options"])
        for key, asked in facts.demographics.items()
    ]
    questions.append(("Device", people["device"], sorted(set(people["device"].dropna()) - {""})))
    rows = []
    for label, told, options in questions:
        # Free text can name a person, and a report gets passed around.
        given = told.dropna()[lambda text: text != ""]
        counts = {option: int((given == option).sum()) for option in options} or {"Free text": len(given)}
        if silent := len(told) - sum(counts.values()):
            counts[_NO_ANSWER] = counts.get(_NO_ANSWER, 0) + silent
        rows += [(label, answer, count, count / len(told)) for answer, count in counts.items()]
    frame = pd.DataFrame(rows, columns=["question", "answer", "participants", "share"])
    shown = {
        "Question": frame["question"].mask(frame["question"] == frame["question"].shift(), ""),
        "Answer": frame["answer"],
        "Participants": frame["participants"],
        "Share": frame["share"].map("{:.0%}".format),
    }
    caption = f"What the {counted(len(people), 'participant')} said of themselves, and their devices."
    section.table("demographics", caption, frame, pd.DataFrame(shown))


def _add_times(section: Section, facts: Facts, people: pd.DataFrame) -> None:
    minutes = people.loc[people["finished"], "minutes"].dropna()
    pages = facts.answers.drop_duplicates(["participant", "question"]).dropna(subset="seconds")
    times = {"Session, if finished (minutes)": minutes}
    times |= {
        f"A {criterion} question (seconds)": own["seconds"] for criterion, own in pages.groupby("criterion")
    }
    frame = pd.DataFrame(
        [
            (what, len(values), values.mean(), *values.quantile([0, 0.25, 0.5, 0.75, 1]))
            for what, values in times.items()
        ],
        columns=["time", "n", "mean", "minimum", "lower_quartile", "median", "upper_quartile", "maximum"],
    )
    shown = frame.assign(**{name: frame[name].map(partial(number, decimals=1)) for name in frame.columns[2:]})
    shown.columns = [name if name == "n" else name.replace("_", " ").capitalize() for name in frame.columns]
    if len(minutes) and len(pages):
        caption = "Times: whole sessions of those who finished, and each question's median and quartiles."
        section.figure("times", caption, partial(_times, minutes, pages))
    section.table("times", "Times taken. A session runs from consent to the last answer.", frame, shown)


def _times(minutes: pd.Series, pages: pd.DataFrame) -> Figure:
    figure, (sessions, questions) = panels(1, 2, 1.45, Margins(across=0.65, top=0.1))
    # Someone who came back the next day would squeeze everyone else into one bar.
    longest = min(minutes.max(), 4 * minutes.median()) or 1.0
    edges = np.asarray(MaxNLocator(16).tick_values(0, longest))
    counts, _ = np.histogram(minutes.clip(upper=edges[-1]), edges)
    sessions.bar(edges[:-1], counts, np.diff(edges), align="edge", color="#0072B2", edgecolor="white")
    longer = " (the last bar holds all longer ones)" * bool(minutes.max() > edges[-1])
    sessions.set(xlabel=f"Minutes a session{longer}", ylabel="Participants", xlim=(0, None))
    spread = pages.groupby("question")["seconds"].quantile(np.array([0.25, 0.5, 0.75])).unstack()
    questions.fill_between(spread.index, spread[0.25], spread[0.75], color="#cfe3f0", linewidth=0)
    questions.plot(spread.index, spread[0.5], "o-", color="#0072B2", markersize=2.5)
    questions.set(xlabel="Question, in the order asked", ylabel="Seconds", ylim=(0, None))
    for axis in (sessions.yaxis, questions.xaxis):
        axis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    return figure


def _add_screening(section: Section, facts: Facts) -> None:
    screening = facts.results.screening
    doubtful = screening[(screening["flagged"] | ~screening["finished"]) & (screening["questions"] > 0)]
    if len(doubtful):
        shown = {
            "Participant": doubtful["participant"],
            "Questions": doubtful["questions"].map("{:.0f}".format),
            "In the results": doubtful["included"],
            "Reasons": (
                doubtful["reasons"] + np.where(doubtful["finished"], "", " Did not finish.")
            ).str.strip(),
        }
        section.table("flagged", "Flagged and unfinished participants.", doubtful, pd.DataFrame(shown))
    else:
        section.paragraph("Everyone finished, and screening flagged nobody.")
    measures = {
        "shown_order_share": "Share in the order shown",
        "agreement": "Agreement with others",
        "repeat_agreement": "Agreement with repeats",
        "reference_low_share": "Share with reference low",
    }
    everyone = {
        "Participant": screening["participant"],
        "Questions": screening["questions"].map("{:.0f}".format),
        "Median seconds": screening["median_seconds"].map(partial(number, decimals=1)),
        **{
            title: screening[key].map(number)
            for key, title in measures.items()
            if screening[key].notna().any()
        },
        "Flagged": screening["flagged"].map(cell),
    }
    section.table("screening", "What screening measured.", screening, pd.DataFrame(everyone), folded=True)
    effects = facts.results.effects
    tested = {
        "Effect": effects["effect"].str.capitalize(),
        "Estimate": effects["estimate"].map(partial(number, decimals=3)),
        "95% interval": list(map(partial(interval, decimals=3), effects["low"], effects["high"])),
        "p": effects["p"].map(p_value),
        "Finding": effects["finding"],
    }
    section.table(
        "effects", "Whether a card's position or the device mattered.", effects, pd.DataFrame(tested)
    )


def _add_both_ways(section: Section, facts: Facts) -> None:
    outcomes = [facts.outcome, *facts.results.alternatives]
    rows = []
    for outcome in outcomes:
        for fit in outcome.group_fits.to_dict("records"):
            keys = {"group": fit["group"], "criterion": fit["criterion"]}
            best = by_agreement(where(outcome.correlations, **keys)).dropna(subset="agreement")[:1]
            metric, r = next(zip(best["metric"], best["pearson_within"], strict=True), ("", np.nan))
            rows.append((*keys.values(), outcome.label, fit["participants"], verdict(fit), metric, r))
    columns = ["group", "criterion", "who", "participants", "winner", "best_metric", "pearson_within"]
    frame = pd.DataFrame(rows, columns=columns).sort_values(["group", "criterion"], kind="stable")
    shown = frame.assign(
        best_metric=frame["best_metric"].map(facts.labels), pearson_within=frame["pearson_within"].map(number)
    )
    shown.columns = ["Group", "Criterion", "Who", "n", "Winner", "Best metric", "Pearson within"]
    caption = "The verdicts with and without doubtful participants. The first of each set is the headline."
    section.table("both-ways", caption, frame, shown)
    for name, keys_shown, what in [("group_scores", "group", "Group"), ("scores", "source", "Source")]:
        stacked = pd.concat([getattr(outcome, name).assign(who=outcome.label) for outcome in outcomes])
        index = ["criterion", keys_shown, "condition"]
        wide = (
            stacked.set_index([*index, "who"])["log_worth"]
            .map(number)
            .unstack("who", fill_value=number(np.nan))
        )
        wide = wide[[outcome.label for outcome in outcomes if outcome.label in wide]].reset_index()
        caption = f"{what} scores (log-worth) with and without doubtful participants."
        section.table(f"both-ways-{name}", caption, stacked, wide.rename(columns=str.capitalize), folded=True)
