"""The little English vocabulary that wording needs."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def caseless(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# Verbs that reviewers open a request with. A word that more often opens a sentence as a noun is left out.
VERBS = _words("""
    accept access add adjust align allocate allow annotate append apply assert assign assume avoid bail
    break bump cache call capitalize capture cast catch change check choose clarify clean clear close
    collapse combine compare compute consider consolidate convert copy cover create declare deduplicate
    default defer define delete depend deprecate derive describe disable do document drop duplicate edit
    emit enable enforce ensure escape exclude exit expand explain export expose extend extract factor fail
    favor favour fetch filter fix fold follow format free gate generate get give group guard handle hardcode
    hide hoist ignore implement import include increase indent initialise initialize inline insert introduce
    invert iterate join keep leave let limit link list load localize lock log lowercase maintain make mark
    match mention merge mock modify move mutate name namespace nest normalize omit order override panic
    parse pass pick pin place prefer prefix prepend preserve prevent print propagate provide pull put quote
    raise read rebase reduce refactor refer regenerate register reject release rely remove rename reorder
    repeat rephrase replace report require reset restore restrict retain return reuse reverse revert reword
    rewrite run save say send separate set share shorten show simplify skip sort specify spell split squash
    start state stay stick stop store strip swap switch take test throw touch track translate treat try turn
    unify update use validate verify wait warn wrap write ditch lift migrate minimize overwrite select
    render standardise standardize
""")
FILLER = _words("""
    cases elsewhere everywhere future others places somehow throughout a about above actually add again all
    already also an and another any anything are as at be because been being below better bit both but by
    can can't case change code consider could did do does doesn't don't done each either else etc even fine
    for from get go good had has have how i i'd i'm if in instead into is isn't it it's its just keep let's
    like line little make may maybe me might more much must my need needed needs nit no not now of ok on
    once one ones only or other our out please possible pr probably put rather really same see seems should
    shouldn't similar so some something such sure than that that's the their them then there these they
    thing things think this those to too try up us use used using very want was way we well were what when
    where whether which while why will with would you your
""")
_OTHER_LANGUAGES = _words("""
    aber auch bitte das dem der die ein eine für hier ist mit nicht oder sollte statt und wir aquí como debe
    del el en es esto las los para pero por que una usar vez aqui com em isso não uma avec dans des du est
    et faut il ici la le les pas pour une che della di qui sono een het niet voor van nie się jest bir için
    yang ini không
""")
_WORD = re.compile(r"[^\W\d_]++(?:'[a-z]++)?")


def _gerunds(verb: str) -> tuple[str, ...]:
    return verb + "ing", verb.removesuffix("e") + "ing", verb + verb[-1] + "ing"


VERB_OF_GERUND = {gerund: verb for verb in sorted(VERBS) for gerund in _gerunds(verb)}


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def is_english(text: str) -> bool:
    found = words(text)
    foreign = sum(word in _OTHER_LANGUAGES or max(word) > "\u024f" for word in found)
    return foreign <= sum(word in FILLER or word in VERBS for word in found)
