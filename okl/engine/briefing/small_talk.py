"""Words that keep a conversation going and name no subject."""

from okl.base.text.words import words

SMALL_TALK = frozenset(
    words("""
    a about actually after again agree ah ahead all alright already also am an and another any anything
    anyway apologies are aren as at awesome back bad be because been before better brilliant but by bye can
    carry certainly cheers continue cool correct could couldn did didn do does doesn doing don done else
    evening exactly excellent fine first for forget from further get glad go goes going good goodbye got great
    guess had has have haven he hello help her here hey hi him his hmm hold how huh idea if in indeed
    interesting into is isn it its just keep know last later leave let lgtm like ll look lot love makes maybe
    me mean meant mind minute mistake moment more morning much my nah need never next nice night no nope not
    nothing now of off oh ok okay on one oops or our out over perfect please proceed quite rather re ready
    really right said same say second see seems sense she ship should so some something sorry sounds still
    stop sure take tell than thank thanks that the their them then there these they thing think this those
    thought thx to today tomorrow too try understand up us ve very wait want was wasn way we welcome well
    were what when where which who why will with won wonderful work works would wow wrong yeah yep yes yet
    you your
    """)
)
