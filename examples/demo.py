"""Classify graphs with WWLS and an SVM: python examples/demo.py [TU folder or zip]"""

import sys

from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import graphmover as gm

data = gm.read_tu(sys.argv[1]) if len(sys.argv) > 1 else gm.make_motif_graphs(200, random_state=0)
print(data)

model = make_pipeline(gm.WWLS(h=2), SVC(kernel="precomputed", C=10))
folds = StratifiedKFold(5, shuffle=True, random_state=0)
scores = cross_val_score(model, data.graphs, data.target, cv=folds)
print(f"WWLS + SVC accuracy: {scores.mean():.1%} ± {scores.std():.1%} (5-fold cross-validation)")
