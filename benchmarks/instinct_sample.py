"""Draw active instincts at random for a reader to judge.

usage: python benchmarks/instinct_sample.py [SEED]

It reads the store that CMS_HOME names. docs/figures.md has the rubric.
"""

import random
import sys

from cms.service.listing import instincts

SAMPLE = 50


def main() -> None:
    active = sorted(instincts(status="active", limit=10**9), key=lambda each: each["id"])
    drawn = random.Random("".join(sys.argv[1:2])).sample(active, min(SAMPLE, len(active)))
    print(f"{len(drawn)} of {len(active)}")
    for each in drawn:
        print(each["id"][:8], each["project"], each["text"], sep="\t")


if __name__ == "__main__":
    main()
