"""Trains the default model on a file of facts, or on the sample, and lists likely missing links.

python examples/missing_links.py [facts.csv]
"""

import sys

import kgkeras as kg

if len(sys.argv) > 1:
    train, valid, test = kg.read_triples(sys.argv[1]).split(valid=0.05, test=0.05, seed=0)
else:
    train, valid, test = kg.datasets.load("sample")

model = kg.models.LinkPredictor(train)
model.fit(train, validation_data=valid, verbose=2)
print(model.evaluate(test, return_dict=True, verbose=0))

# Ask what the held-out facts answer, and compare.
facts = test.to_frame().drop_duplicates(["head", "relation"])
best = model.top_k(head=facts["head"], relation=facts["relation"], k=1)
best = best.merge(facts.rename(columns={"tail": "held_out"}))
print(best.nlargest(10, "score").to_string(index=False))

print("The likeliest facts that no split has:")
print(model.discover(10, exclude_held_out=True).drop(columns="held_out").to_string(index=False))
