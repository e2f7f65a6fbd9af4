"""A small scikit-learn assignment, with one figure."""

from benchmarks.courses.sheet import Question, Sheet

SHEET = Sheet(
    "scikit-learn",
    [
        """
import numpy as np
import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.tree import DecisionTreeClassifier
""",
        """
X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
plt.scatter(X[:, 0], X[:, 1], c=y, s=12); plt.xlabel("radius"); plt.ylabel("texture"); plt.show()
""",
        Question(
            "standardise(train, other)",
            "OUT = other - train.mean(axis=0)\nreturn OUT / train.std(axis=0)",
            [("train.mean", "other.mean"), ("std", "var"), ("mean(axis=0)", "mean()")],
            "assert standardise(X_train, X_test).shape == X_test.shape",
            "assert np.allclose(standardise(np.array([[0, 1], [4, 7]]), np.array([[6, 4]])), [[2, 0]])",
        ),
        Question(
            "fit_logistic(X, y, penalty)",
            "OUT = LogisticRegression(C=1 / penalty)\nreturn OUT.fit(X, y)",
            [("1 / penalty", "penalty"), ("OUT.fit(X, y)", "OUT"), ("C=1 / penalty", "")],
            "Z = (X - X.mean(0)) / X.std(0)\nmodel = fit_logistic(Z, y, 4)\nassert model.score(Z, y) > 0.9",
            "assert model.C == 0.25",
        ),
        Question(
            "recall(truth, guess)",
            "OUT = np.sum((truth == 1) & (guess == 1))\nreturn OUT / np.sum(truth == 1)",
            [("/ np.sum(truth", "/ np.sum(guess"), (" & ", " | "), ("np.sum(truth == 1)", "len(truth)")],
            "assert recall(y, y) == 1",
            "assert recall(np.array([1, 1, 0, 1, 1]), np.array([1, 0, 1, 0, 0])) == 0.25",
        ),
        Question(
            "tree_accuracy(X, y, depth)",
            "OUT = DecisionTreeClassifier(max_depth=depth, random_state=0)\n"
            "return cross_val_score(OUT, X, y, cv=3).mean()",
            [("cross_val_score(OUT, X, y, cv=3).mean()", "OUT.fit(X, y).score(X, y)"), (".mean()", ".max()")],
            "accuracy = tree_accuracy(X, y, 2)\nassert 0.8 < accuracy <= 1",
            "stump = DecisionTreeClassifier(max_depth=2, random_state=0)\n"
            "assert np.isclose(accuracy, cross_val_score(stump, X, y, cv=3).mean())",
        ),
    ],
)
