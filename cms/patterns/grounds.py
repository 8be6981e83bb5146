"""What in the code a belief rests on, as claims that are checked whenever it is read."""

from cms.code.claims.claim import PATH_EXISTS, Claim
from cms.code.claims.commands import command_claims
from cms.patterns.miner import Belief, Offer

_IN_WORDS = ("rule", "fact", "decision", "statement", "place")


def grounds_of(belief: Belief) -> list[Claim]:
    offer = belief.offer or Offer()
    if belief.kind in ("recipe", "fix") or (belief.kind == "place" and offer.files):
        # A fix without a folder is run wherever the failure was.
        folder = offer.folder or "." * (belief.kind == "recipe")
        places = [*offer.files, *[offer.folder] * (offer.folder not in ("", "."))]
        claims = [Claim(PATH_EXISTS, "", path, folder=".") for path in places]
        return claims + (command_claims(offer.command, folder) if offer.command else [])
    if belief.kind not in _IN_WORDS or belief.everywhere:  # no project's tree judges the user's own
        return []
    from cms.code.claims.prose import claims_in

    # What follows a rule's quotation is the call that the user objected to.
    words = belief.text.partition('", of `')[0]
    return [found.claim for found in claims_in(words)]
