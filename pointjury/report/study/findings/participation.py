"""Who took part, in sentences."""

from pointjury.analysis.rankings import first_answers
from pointjury.report.cells import counted, listed
from pointjury.report.study.analysed import AnalysedStudy


def who_took_part(study: AnalysedStudy) -> str:
    screening = study.results.screening
    answers = len(first_answers(study.answers)[["participant", "question"]].drop_duplicates())
    who = counted(len(screening), "SIMULATED participant" if study.simulated else "participant")
    included = int(screening["included"].sum())
    scope = "include them all" if included == len(screening) else f"rest on {included}, {study.outcome.label}"
    sentences = [f"{who} gave {counted(answers, study.unit.answer)}.", finishing_and_screening(study)]
    sentences.append(f"The results {scope}.")
    if study.excluded:
        sentences.append(f"The researchers left out {len(study.excluded)} more.")
    return " ".join(sentences)


def finishing_and_screening(study: AnalysedStudy) -> str:
    screening = study.results.screening
    unfinished, silent = int((~screening["finished"]).sum()), study.silent
    endings = [f"{unfinished} did not finish"] if unfinished else []
    if silent:
        endings.append(f"{silent} more joined but answered nothing")
    ending = listed(endings) or "They all finished"
    flagged, screened = int(screening["flagged"].sum()), int(screening["screened"].sum())
    if screened == len(screening):
        return f"{ending}. Screening flagged {flagged or 'nobody'}."
    lacking = "anyone" if not screened else f"{len(screening) - screened} of them"
    limit = f"There were too few people or answers to screen {lacking} in full"
    if flagged or screened:
        return f"{ending}. {limit}. The checks that could run flagged {flagged or 'nobody'}."
    return f"{ending}. {limit}."
