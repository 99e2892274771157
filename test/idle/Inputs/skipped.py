"""skipped.py REPORT LABEL=SHARE...: each region skipped at least that share of its visits."""

import json
import sys

regions = json.load(open(sys.argv[1]))["regions"]
for label, share in (word.split("=") for word in sys.argv[2:]):
    labelled = [each for each in regions if each["label"] == label]
    assert labelled, label
    for region in labelled:
        assert region["approximated"] >= float(share) * region["visits"] > 0, region
