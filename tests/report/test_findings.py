"""Every sentence of the findings, held to the answers and the tables, over random designs."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pointjury.analysis.results import analyse_answers
from pointjury.analysis.results.from_votes import scores_from_votes
from pointjury.analysis.simulation import draw_ranks
from pointjury.report.study.analysed import AnalysedStudy, MetricName, where
from pointjury.report.study.findings import lead_findings, metrics, preferences
from pointjury.report.study.findings.participation import who_took_part
from pointjury.report.study.page import study_report

NAME = r"c\d(?:-r\d)?"
NUMBER = r"[−+]?\d+(?:\.\d+)?"
METRICS = {"good": 0.3, "fair": 1.0, "patchy": 0.05, "noise": 50.0}  # With the noise in each.


def random_study(seed):
    """Sources that lack conditions, cards that never meet, lossless codecs, and few people."""
    rng = np.random.default_rng(seed)
    rates, cards = rng.choice([1, 1, 3]), [0, 2, 3, 9][seed % 4]
    people, codecs = rng.choice([1, 3, 12, 30, 30, 30]), rng.integers(2, 5)
    rows = [
        (
            f"g{group}",
            f"s{group}{source}",
            f"c{codec}",
            f"c{codec}" + (f"-r{rate}" if rates > 1 else ""),
            codec,
            rate,
        )
        for group in range(rng.choice([1, 1, 3]))
        for source in range(rng.integers(1, 6))
        for codec in range(codecs)
        for rate in range(rates)
    ]
    stimuli = pd.DataFrame(rows, columns=["group", "source", "codec", "condition", "place", "rate"])
    rare = (stimuli["place"] == 0) & (stimuli["source"].str[-1] != "0") & (rng.random() < 0.3) & (codecs > 2)
    stimuli = stimuli[~rare].reset_index(drop=True)
    count = len(stimuli)
    truth = (
        stimuli["rate"]
        - rng.choice([0.1, 0.6, 1.5]) * stimuli["place"]
        + rng.normal(0, rng.choice([0.1, 0.7]), count)
    )
    stimuli["bpp"] = 2.0 ** stimuli["rate"] * rng.lognormal(0, 0.04, count)
    for key, noise in METRICS.items():
        stimuli[key] = truth + rng.normal(0, noise, count)
    stimuli.loc[stimuli["source"].str[-1] == "1", "patchy"] = np.nan
    if rng.random() < 0.3:
        stimuli.loc[stimuli["condition"] == "c0", ["good", "fair"]] = np.inf

    pages = []
    for criterion in ["quality", "similarity"][: rng.integers(1, 3)]:
        for _, own in stimuli.groupby("source"):
            row = own.index.to_numpy()[rng.random((people, len(own))).argsort()[:, : cards or None]]
            felt = truth.to_numpy()[row]
            response = (
                draw_ranks(felt, rng, ties=0.2)
                if cards
                else (3 + felt + rng.normal(0, 0.7, row.shape)).round().clip(1, 5)
            )
            page = stimuli.loc[row.ravel(), ["source", "condition"]].assign(criterion=criterion, seconds=20.0)
            page["participant"] = np.repeat([f"p{i:02}" for i in range(people)], row.shape[1])
            page["question"] = 100 * len(pages) + (0 if cards else np.arange(row.size) % row.shape[1])
            pages.append(page.assign(**{"rank" if cards else "rating": response.ravel()}))
    answers = pd.concat(pages, ignore_index=True)
    panel = pd.DataFrame(
        {"participant": answers["participant"].unique(), "device": "desktop", "minutes": 9.0}
    )
    panel["finished"] = rng.random(people) > rng.choice([0, 0, 0.1])
    method = {} if cards else {"score": scores_from_votes}
    results = analyse_answers(answers, panel, stimuli, dict.fromkeys(METRICS, True), bootstrap=0, **method)
    shown = stimuli.assign(label=stimuli["condition"], points=9, point_size=1.0, outside=0, picture="")
    names = {key: MetricName(key, "", "", True, True) for key in METRICS}
    return AnalysedStudy(
        "",
        False,
        answers,
        panel,
        int(rng.choice([0, 14])),
        {},
        shown,
        stimuli,
        names,
        {},
        [],
        "",
        [],
        results,
    )


def value(text):
    return float(text.replace("−", "-"))


def near(text, number):
    return abs(value(text) - number) <= 0.5001 * 10.0 ** -len(text.partition(".")[2])


def names_in(text):
    return set(re.findall(NAME, text))


def hold(text, claims):
    """Each claim is a pattern and a check of what it matched. No words may be left that no claim covers."""
    for pattern, check in claims.items():
        for match in re.finditer(pattern, text):
            assert check(*match.groups()), match[0]
        text = re.sub(pattern, "", text)
    assert not re.search(r"\w", text), text


def p_holds(relation, printed, p):
    return p < 0.001 if relation == "<" else near(printed, p)


def check_preference(study, fit, text):
    place = {"group": fit["group"], "criterion": fit["criterion"]}
    rivals = where(study.outcome.group_pairs, winner=fit["leader"], **place).set_index("loser")
    asked = where(study.answers, criterion=fit["criterion"]).merge(where(study.stimuli, group=fit["group"]))
    sources = asked.groupby("condition")["source"].agg(set)
    shared = {name: len(sources[name] & sources[fit["leader"]]) for name in rivals.index if name in sources}
    pages = asked.groupby("condition").apply(
        lambda own: set(zip(own["participant"], own["question"], strict=True))
    )
    beaten = set(rivals.index[rivals["significant"] & (rivals["sources"] > 0)])
    general = set(rivals.index[rivals["general_significant"]])
    everywhere = asked["source"].nunique()
    rates = where(study.stimuli, group=fit["group"]).groupby("condition")["bpp"]

    def met(name):
        return len(pages[name] & pages[fit["leader"]])

    hold(
        text,
        {
            r"^there is no verdict\..*": lambda: not fit["leader"],
            rf"the highest score is that of ({NAME}), but one participant is too few [^.]+": lambda name: (
                name == fit["leader"] and asked["participant"].nunique() == 1
            ),
            rf"({NAME}) (was preferred to|scored above) every other condition": lambda name, verb: (
                name == fit["leader"]
                and beaten == set(rivals.index)
                and (verb == "scored above" or all(map(met, beaten)))
            ),
            r"over these (\d+) sources": lambda count: (
                {shared[name] for name in beaten} == {int(count), everywhere}
            ),
            r"on this source": lambda: everywhere == 1,
            r"on the sources that they share, (\d+)(?: to \d+)? of (\d+)": lambda least, count: (
                (int(least), int(count)) == (min(shared[name] for name in beaten), everywhere)
            ),
            r"(?:largest )?corrected p\s([<=])\s([\d.]+)": lambda *p: p_holds(
                *p, rivals["p_corrected"].max()
            ),
            rf"It led ({NAME}) by ({NUMBER}) (?:log-worth|MOS)": lambda name, lead: (
                name == rivals["difference"].idxmin() and near(lead, rivals["difference"].min())
            ),
            r"and won (\d+)(?: and tied (\d+))? of their (\d+) meetings?": lambda won, tied, count: (
                int(count) == met(closest := rivals["difference"].idxmin())
                and [int(won), int(tied or 0)] == rivals.loc[closest, ["wins", "ties"]].tolist()
            ),
            rf"there is no winner\. ({NAME}) has the highest score, "
            r"but is not shown to be above ([^.]+)": lambda name, close: (
                name == fit["leader"] and names_in(close) == set(rivals.index) - beaten != set()
            ),
            rf"It is above ((?:{NAME}|, | and )+)": lambda names: names_in(names) == beaten,
            r"That holds when variation between sources is allowed for": lambda: general == beaten,
            r"When variation between sources is allowed for, only its lead over (.+?) holds": lambda names: (
                names_in(names) == general != beaten
            ),
            r"That is not shown to hold for other sources": lambda: not general,
            r"A claim about other sources would need 3 or more": lambda: (
                max(shared[name] for name in beaten) < 3
            ),
            r"Nobody judged it beside (.+?), so that comparison is indirect": lambda names: (
                not any(map(met, names_in(names)))
            ),
            r"Bitrates were unequal: it averaged ([\d.]+) bpp, and the others [\d. to]+": lambda bpp: near(
                bpp, rates.mean()[fit["leader"]]
            ),
        },
    )


def check_savings(study, criterion, text):
    means = where(study.outcome.rates.mean_bd_rates, criterion=criterion).set_index("codec")
    each = where(study.outcome.rates.bd_rates, criterion=criterion).dropna(subset="bd_rate")
    matched = where(study.outcome.rates.group_matched, criterion=criterion)
    wins = partial(where, matched[matched["p_corrected"] < 0.05])

    def number(codec, printed, low, high, sources, of):
        own, row = where(each, codec=codec)["bd_rate"], means.loc[codec]
        return (
            near(printed, own.mean())
            and near(low, row["low"])
            and near(high, row["high"])
            and int(sources) == len(own)
            and int(of or sources)
            == len(where(study.outcome.rates.bd_rates, criterion=criterion, codec=codec))
        )

    def beat(one, other, won, met, lost):
        meetings = matched[["winner_codec", "loser_codec"]].isin([one, other]).all(axis=1).sum()
        counts = (
            len(wins(winner_codec=one, loser_codec=other)),
            meetings,
            len(wins(winner_codec=other, loser_codec=one)),
        )
        return counts == (int(won), int(met), int(lost or 0))

    ends = rf"95% interval ({NUMBER})% to ({NUMBER})%, (\d+)(?: of (\d+))? sources?\)(?:, | and )?"
    hold(
        text,
        {
            r"against (c\d)'s bitrate for the same score": lambda anchor: set(means["anchor"]) == {anchor},
            rf"(c\d) needs (\d+)% (less|more) \({ends}": lambda codec, size, side, *rest: (
                number(codec, f"-{size}" if side == "less" else size, *rest)
                and (means["high"][codec] < 0 if side == "less" else means["low"][codec] > 0)
            ),
            rf"(c\d) shows no clear difference \(({NUMBER})%, {ends}": lambda codec, *rest: (
                number(codec, *rest) and means["low"][codec] <= 0 <= means["high"][codec]
            ),
            r"For (.+?), that is not shown to hold for other sources": lambda names: all(
                means["general_low"][codec] <= 0 <= means["general_high"][codec] for codec in names_in(names)
            ),
            r"No BD-rate is defined for (.+?): its table says why": lambda names: (
                names_in(names) == set(means.index) - set(each["codec"])
            ),
            r"(?:At matched rates, | and )?(c\d) beat (c\d) in (\d+) of (\d+)(?: \(and lost (\d+)\))?": beat,
            r"None of the (\d+) comparisons? at matched rates shows a difference": lambda count: (
                int(count) == len(matched) and not (matched["p_corrected"] < 0.05).any()
            ),
            r"Of the (\d+) comparisons at matched rates, (\d+) show a difference": lambda count, won: (
                (int(count), int(won)) == (len(matched), (matched["p_corrected"] < 0.05).sum())
            ),
            r"No two codecs had matching rates over all sources": lambda: matched.empty,
        },
    )


def check_metrics(study, group, criterion, text):
    key = {
        "PLCC within sources": "pearson_within",
        "SROCC within sources": "spearman_within",
        "SROCC": "spearman",
    }[re.search(r"with ([A-Z]+(?: within sources)?)", text)[1]]
    rows = (
        where(study.outcome.correlations, group=group, criterion=criterion)
        .dropna(subset=key)
        .set_index("metric")
    )
    corrected = pd.Series(stats.false_discovery_control(rows[f"{key}_p"]), rows.index)
    agreeing = rows.index[(corrected < 0.05) & (rows[key] > 0)]
    named = re.search(r"(\w+) \(higher is better\)", text)[1]
    higher = rows.index[rows[key].round(2) > round(rows[key][named], 2)]
    assert bool(len(higher)) == bool(re.search(rf"\w+ has {NUMBER}", text)), text
    errors = study.outcome.rates.metric_bd_rates.groupby("metric")["error"].agg(
        lambda own: own.abs().mean(skipna=False)
    )
    hold(
        text,
        {
            r"(\w+)(?: \(higher is better\))? comes closest to the participants' BD-rates, "
            r"(\d+) percentage points off on average": lambda name, off: (
                near(off, errors[name]) and errors[name] == errors.min()
            ),
            r"\w+ \(higher is better\) is the best predictor": lambda: named in agreeing,
            r"no metric is shown to agree with the scores(?:, allowing for the \d+ that were tried)?\. "
            r"The closest is \w+ \(higher is better\)": lambda: agreeing.empty,
            rf"with [A-Z]+(?: within sources)? ({NUMBER})(?: \[({NUMBER}), {NUMBER}\])?": lambda r, low: (
                near(r, rows[key][named]) and (not low or near(low, rows[f"{key}_low"][named]))
            ),
            r"and corrected p\s([<=])\s([\d.]+\d)": lambda *p: p_holds(*p, corrected[named]),
            r"(\d+) of the (\d+) metrics? agrees? with the scores beyond chance": lambda *counts: (
                tuple(map(int, counts)) == (len(agreeing), len(rows))
            ),
            rf"(\w+) has ({NUMBER}), on fewer stimuli": lambda name, r: (
                near(r, rows[key].max())
                and (rows.loc[name, ["n", "sources"]] < rows.loc[named, ["n", "sources"]]).any()
            ),
            rf"(\w+) has ({NUMBER}), which its test does not support": lambda name, r: (
                near(r, rows[key].max()) and name not in agreeing
            ),
            rf"A perfect metric can expect about ({NUMBER})": lambda r: near(r, rows["ceiling"][named]),
        },
    )


def check_participation(study):
    screening, people = study.results.screening, study.people
    unfinished, flagged = (~people["finished"]).sum(), screening["flagged"].sum()
    text = who_took_part(study)
    assert (f"{study.silent} more joined" in text) == bool(study.silent)
    hold(
        text,
        {
            r"(\d+) participants? gave ([\d,]+) (?:ranking|vote)s?": lambda count, answers: (
                int(count) == len(people)
                and int(answers.replace(",", ""))
                == study.answers.groupby(["participant", "question"]).ngroups
            ),
            r"They all finished": lambda: not unfinished and not study.silent,
            r"(\d+) did not finish(?: and)?": lambda count: int(count) == unfinished,
            r"14 more joined but answered nothing": lambda: True,
            r"Screening flagged (\w+)": lambda count: (
                count == str(flagged or "nobody") and (len(people) >= 5 or flagged == len(people))
            ),
            r"There were too few people or answers to screen (?:anyone|\d+ of them) in full": lambda: (
                screening["agreement"].isna().any()
            ),
            r"The checks that could run flagged (\w+)": lambda count: count == str(flagged or "nobody"),
            r"The results include them all": lambda: study.outcome.participants == len(people),
        },
    )


def places_in(text, study):
    """The analyses that "g0 and g1 (quality)" names."""
    found = re.findall(r"(g\d)(?: \((\w+)\))?", text)
    return {
        (group, name)
        for group, one in found
        for name in ([one] if one else study.answers["criterion"].unique())
    }


def check_summary(study, lead, text):
    fits = pd.DataFrame(preferences.fits_of(study)).set_index(["group", "criterion"])
    winner = re.match(NAME, text)[0] if lead == "Winner" else ""
    won = set(fits.index[fits["winner"] == winner])
    general = set(fits.index[(fits["general_winner"] == winner) & bool(winner)])
    pairs = where(study.outcome.group_pairs, winner=winner).set_index(["group", "criterion"])
    pairs = pairs[pairs.index.isin(won)]
    leads = pairs.groupby(level=[0, 1])["difference"].min()
    hold(
        text,
        {
            rf"{NAME} scored highest for (.+?), "
            rf"ahead of the next by ({NUMBER})(?: to ({NUMBER}))? \S+": lambda places, least, most: (
                places_in(places, study) == won
                and near(least, leads.min())
                and near(most or least, leads.max())
            ),
            r"(?:largest )?corrected p\s([<=])\s([\d.]+)": lambda *p: (
                p_holds(*p, pairs["p_corrected"].max()) and pairs["significant"].all()
            ),
            r"That holds(?: for (.+?))? when variation between sources is allowed for": lambda places: (
                general == (places_in(places, study) if places else won)
            ),
            r"That is not shown to hold for other sources": lambda: not general,
            r"It did not meet every rival on every source": lambda: (
                (pairs["n"] == 0).any() or (pairs["sources"] < fits["sources"].reindex(pairs.index)).any()
            ),
            r"It had more bits than some rivals": lambda: (
                study.stimuli["bpp"].max() > 1.1 * study.stimuli["bpp"].min()
            ),
            r"for (.+?), no condition is shown to beat all others": lambda places: (
                places_in(places, study) == won
            ),
        },
    )


def check_metric_summary(study, text):
    """Each analysis's own sentence was checked above, so the summary is held to those."""
    own = dict(zip(metric_analyses(study), (text for _, text in metrics.in_full(study)), strict=True))
    best = {
        place: found
        for place, sentence in own.items()
        if (
            found := re.match(
                rf"(\w+) \(higher is better\) is the best predictor, with \D+ ({NUMBER})", sentence
            )
        )
    }

    def leads(name, places, least, most):
        group = study.groups[0]
        named = places_in(places, study) or {(group, criterion) for criterion in places.split(" and ")}
        won = {place: float(found[2].replace("−", "-")) for place, found in best.items() if found[1] == name}
        ends = min(won.values()), max(won.values())
        return named & set(own) == set(won) and near(least, ends[0]) and near(most or least, ends[1])

    hold(
        text,
        {
            r"\w+(?: \(higher is better\))? comes closest to the participants' BD-rates, [^.]+": lambda: (
                metrics.closest_metric(study).split()[0] == text.split(". ")[-1].split()[0]
            ),
            rf"(\w+) \(higher is better\)(?: is the best predictor)? for (.+?), with \D+ ({NUMBER})"
            rf"(?: to ({NUMBER}))?": leads,
            r"A higher value, on less evidence, goes to ([^.]+)": lambda names: any(
                re.search(rf"(?:{names.replace(' and ', '|').replace(', ', '|')}) has {NUMBER}", own[place])
                for place in best
            ),
            r"In (\d+) of the (\d+) analyses, no metric is shown to agree with the scores": lambda *counts: (
                tuple(map(int, counts)) == (len(own) - len(best), len(own))
            ),
            r"in none of the (\d+) analyses is a metric shown to agree with the scores": lambda count: (
                int(count) == len(own) and not best
            ),
        },
    )


def metric_analyses(study):
    return [place for place, rows in study.ranked_metrics.items() if rows["r"].notna().any()]


@pytest.mark.parametrize("seed", [0, 1, 3, 4, 6, 9, 10, 11])
def test_every_sentence_is_true(seed):
    study = random_study(seed)
    check_participation(study)
    fits = preferences.fits_of(study)
    for fit, (_, text) in zip(fits, preferences.in_full(study), strict=True):
        check_preference(study, fit, text)
    analyses = metric_analyses(study)
    for place, (_, text) in zip(analyses, metrics.in_full(study), strict=True):
        check_metrics(study, *place, text)
    found = lead_findings(study)
    assert len(found) <= 7
    for lead, text in found:
        if lead in ("Winner", "No winner"):
            check_summary(study, lead, text)
        elif lead == "Metrics" and len(analyses) > 1:
            check_metric_summary(study, text)
        elif study.outcome.rates.groups and lead != "Metrics":
            check_savings(study, lead.lower(), text)
    if seed < 4:
        tables = study_report(study).blocks("table")
        assert not any(block["shown"].iloc[:, 1:].isin(["", "–"]).all(axis=1).any() for block in tables)
