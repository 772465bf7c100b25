"""The report's section on who took part, how long they took, and what screening found."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pointjury.report.cells import BLANK, cell, counted, interval, number, p_value, percent
from pointjury.report.document import Section
from pointjury.report.study.analysed import AnalysedStudy, ranked_metrics
from pointjury.report.study.findings.participation import who_took_part
from pointjury.report.study.findings.preferences import verdict
from pointjury.report.style import Margins, panels

# The columns that a method's screening may have: each one's title, and what the methods text calls its check.
MEASURES = {
    "median_seconds": ("Median seconds", "speed"),
    "shown_order_share": ("Share in the order shown", "keeping the order shown"),
    "all_tied_share": ("Share all tied", "tying every card"),
    "outlier_share": (
        "Share of outliers",
        "outlying votes (the kurtosis rule that sureal gives for ITU-R BT.500)",
    ),
    "agreement": ("Agreement with others", "disagreement with the others"),
    "repeat_agreement": ("Agreement with repeats", "disagreement with their own repeats"),
    "reference_low_share": ("Share with reference low", "judging the hidden reference poor"),
}

_NO_ANSWER = "No answer"
_NOT_MEASURES = ["participant", "questions", "finished", "screened", "flagged", "reasons", "included"]


def add_participants(section: Section, study: AnalysedStudy) -> None:
    included = study.results.screening.query("included")["participant"]
    people = study.people[study.people["participant"].isin(included)]
    if len(people):
        _add_demographics(section.subsection("Demographics"), study, people)
        _add_times(section.subsection("Times"), study, people)
    _add_screening(section.subsection("Screening"), study)
    if study.results.alternatives:
        _add_both_ways(section.subsection("The results both ways"), study)


def _add_demographics(section: Section, study: AnalysedStudy, people: pd.DataFrame) -> None:
    questions = [
        (asked["label"], people[f"about_{key}"], asked["options"])
        for key, asked in study.demographics.items()
    ]
    questions.append(("Device", people["device"], sorted(set(people["device"].dropna()) - {""})))
    rows = []
    for label, told, options in questions:
        counts = {option: int((told == option).sum()) for option in options}
        counts[_NO_ANSWER] = counts.get(_NO_ANSWER, 0) + len(told) - sum(counts.values())
        rows += [(label, answer, count, count / len(told)) for answer, count in counts.items() if count]
    frame = pd.DataFrame(rows, columns=["question", "answer", "participants", "share"])
    shown = {
        "Question": frame["question"].mask(frame["question"] == frame["question"].shift(), ""),
        "Answer": frame["answer"],
        "Participants": frame["participants"],
        "Share": frame["share"].map("{:.0%}".format),
    }
    caption = f"What the {counted(len(people), 'participant')} in the results said, and their devices."
    section.table("demographics", caption, frame, shown)


def _add_times(section: Section, study: AnalysedStudy, people: pd.DataFrame) -> None:
    minutes = people.loc[people["finished"], "minutes"].dropna()
    pages = study.answers.drop_duplicates(["participant", "question"]).dropna(subset="seconds")
    pages = pages[pages["participant"].isin(people["participant"])]
    times = {"Session, if finished (minutes)": minutes}
    times |= {
        f"A {criterion} question (seconds)": own["seconds"] for criterion, own in pages.groupby("criterion")
    }
    frame = pd.DataFrame(
        [
            (what, len(values), values.mean(), *values.quantile([0, 0.25, 0.5, 0.75, 1]))
            for what, values in times.items()
            if len(values)
        ],
        columns=["time", "n", "mean", "minimum", "lower_quartile", "median", "upper_quartile", "maximum"],
    )
    shown = frame.assign(**{name: frame[name].map(partial(number, decimals=1)) for name in frame.columns[2:]})
    shown.columns = [name if name == "n" else name.replace("_", " ").capitalize() for name in frame.columns]
    if len(minutes) and len(pages):
        caption = "Times: whole sessions of those who finished, and each question's median and quartiles."
        section.figure("times", caption, partial(_times, minutes, pages))
    if len(frame):
        section.table("times", "Times taken. A session runs from consent to the last answer.", frame, shown)


def _times(minutes: pd.Series, pages: pd.DataFrame) -> Figure:
    figure, (sessions, questions) = panels(2, 1.45, Margins(across=0.65, top=0.1))
    # Someone who came back the next day would squeeze everyone else into one bar.
    longest = min(minutes.max(), 4 * minutes.median()) or 1.0
    edges = np.asarray(MaxNLocator(16).tick_values(0, longest))
    counts, _ = np.histogram(minutes.clip(upper=edges[-1]), edges)
    sessions.bar(edges[:-1], counts, np.diff(edges), align="edge", color="#0072B2", edgecolor="white")
    longer = " (the last bar holds all longer ones)" if minutes.max() > edges[-1] else ""
    sessions.set(xlabel=f"Minutes per session{longer}", ylabel="Participants", xlim=(0, None))
    spread = pages.groupby("question")["seconds"].quantile(np.array([0.25, 0.5, 0.75])).unstack()
    questions.fill_between(spread.index, spread[0.25], spread[0.75], color="#cfe3f0", linewidth=0)
    questions.plot(spread.index, spread[0.5], "o-", color="#0072B2", markersize=2.5)
    questions.set(xlabel="Question, in the order asked", ylabel="Seconds", ylim=(0, None))
    for axis in (sessions.yaxis, questions.xaxis):
        axis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    return figure


def _add_screening(section: Section, study: AnalysedStudy) -> None:
    screening = study.results.screening
    section.paragraph(who_took_part(study))
    if study.excluded:
        left_out = pd.DataFrame(study.excluded.items(), columns=["participant", "reason"])
        caption = (
            "Participants whom the researchers left out, and why. Nothing else in this report counts them."
        )
        section.table("excluded", caption, left_out, left_out.rename(columns=str.capitalize))
    doubtful = screening[screening["flagged"] | ~screening["finished"]]
    if len(doubtful):
        reasons = doubtful["reasons"] + np.where(doubtful["finished"], "", " Did not finish.")
        shown = _people(doubtful) | {"In the results": doubtful["included"], "Reasons": reasons.str.strip()}
        section.table("flagged", "Flagged and unfinished participants.", doubtful, shown)
    everyone = _people(screening)
    for key, values in screening.drop(columns=_NOT_MEASURES).items():
        title = MEASURES[key][0] if key in MEASURES else str(key).replace("_", " ").capitalize()
        everyone[title] = values.map(number if values.dtype.kind == "f" else cell)
    everyone["Flagged"] = screening["flagged"].map(cell)
    section.table("screening", "What screening measured.", screening, everyone, folded=True)
    section.bullets(study.results.effects.loc[study.results.effects["p"].isna(), "finding"])
    effects = study.results.effects.dropna(subset="p")
    if effects.empty:
        return
    tested = {
        "Effect": effects["effect"].str.capitalize(),
        "Estimate": effects["estimate"].map(partial(number, decimals=3)),
        "95% interval": list(map(partial(interval, decimals=3), effects["low"], effects["high"])),
        "p": effects["p"].map(p_value),
        "Finding": effects["finding"],
    }
    position = "a card's position or " if (effects["effect"] == "position").any() else ""
    section.table("effects", f"Whether {position}the device mattered.", effects, tested)


def _people(screening: pd.DataFrame) -> dict[str, pd.Series]:
    return {"Participant": screening["participant"], "Questions": screening["questions"].map("{:.0f}".format)}


def _add_both_ways(section: Section, study: AnalysedStudy) -> None:
    outcomes = [study.outcome, *study.results.alternatives]
    rows = []
    for outcome in outcomes:
        for fit in outcome.group_fits.to_dict("records"):
            best = ranked_metrics(outcome, fit["group"], fit["criterion"]).dropna(subset="agreement")[:1]
            metric, r = next(zip(best["metric"], best["r"], strict=True), ("", np.nan))
            winner = "" if fit["group"] in outcome.rates.groups else verdict(fit)
            rows.append(
                (fit["group"], fit["criterion"], outcome.label, fit["participants"], winner, metric, r)
            )
    columns = ["group", "criterion", "who", "participants", "winner", "best_metric", "correlation"]
    frame = pd.DataFrame(rows, columns=columns).sort_values(["group", "criterion"], kind="stable")
    shown = frame.assign(
        best_metric=frame["best_metric"].map(study.labels), correlation=frame["correlation"].map(number)
    )
    shown.columns = ["Group", "Criterion", "Who", "n", "Winner", "Closest metric", "Its correlation"]
    caption = "The verdicts with and without doubtful participants. The first of each set is the headline."
    section.table("both-ways", caption, frame, shown)
    if study.outcome.rates.groups:
        means = pd.concat([outcome.rates.mean_bd_rates.assign(who=outcome.label) for outcome in outcomes])
        means = means.sort_values(["criterion", "codec"], kind="stable", ignore_index=True)
        shown = means[["criterion", "codec", "who"]].rename(columns=str.capitalize)
        shown[["BD-rate", "Low", "High"]] = means[["bd_rate", "low", "high"]].map(percent)
        section.table(
            "both-ways-bd-rate", "Mean BD-rates with and without doubtful participants.", means, shown
        )
    for name, keys_shown, what in [("group_scores", "group", "Group"), ("scores", "source", "Source")]:
        stacked = pd.concat([getattr(outcome, name).assign(who=outcome.label) for outcome in outcomes])
        index = ["criterion", keys_shown, "condition"]
        printed = stacked.set_index([*index, "who"])[study.unit.column].dropna().map(number)
        wide = printed.unstack("who", fill_value=BLANK)
        wide = wide[[outcome.label for outcome in outcomes if outcome.label in wide]].reset_index()
        caption = f"{what} scores ({study.unit.name}) with and without doubtful participants."
        section.table(f"both-ways-{name}", caption, stacked, wide.rename(columns=str.capitalize), folded=True)
