"""Naive Bayes from its definition: a character-by-character tokenizer, dense matrices, and scikit-learn's models."""

import itertools
import random
import re
import unicodedata
from collections import Counter

import numpy as np
import pytest
from harness import assert_same_rows
from scipy.special import softmax
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.preprocessing import normalize

COLUMNS = ["doc_id", "text", "label", "split"]
WORDS = [f"w{number}" for number in range(60)] + [
    "Café",
    "STRASSE",
    "straße",
    "ΟΔΟΣ",
    "東京都",
    "京都",
    "コーヒー",
    "x東y",
]


def make_documents(seed, count=120, labels=12):
    """Rows of COLUMNS. More labels than fit one block of log ratios, some documents empty, some with no label."""
    rng = random.Random(seed)
    rows = []
    for number in range(count):
        topic = number % labels
        words = rng.choices(WORDS + WORDS[topic::labels] * 5, k=rng.randrange(25))
        text = "".join(word + rng.choice([" ", " ", ", ", "\n", "_", " — "]) for word in words)
        label = None if rng.random() < 0.05 else f"topic {topic}"
        rows.append((f"{seed}-{number}", text, label, "test" if rng.random() < 0.3 else "train"))
    return rows


def classify_character(character):
    if unicodedata.category(character)[0] not in "LNM":
        return "gap"
    return "unspaced" if re.search("CJK|HIRAGANA|KATAKANA", unicodedata.name(character)) else "word"


def count_terms(text, ngrams=1):
    terms, last_word = [], None
    for kind, characters in itertools.groupby(
        unicodedata.normalize("NFC", text).replace("İ", "i").casefold(), classify_character
    ):
        run = "".join(characters)
        if kind == "word":
            terms += [run, f"{last_word} {run}"] if ngrams == 2 and last_word else [run]
            last_word = run
        elif kind == "unspaced":
            terms += [*run, *map("".join, itertools.pairwise(run))]
            last_word = None
    return Counter(terms)


class Oracle:
    """`rows` are as COLUMNS, with either a text or {feature: value}. `settings` are those of kindred_bayes."""

    def __init__(self, rows, weighting="balanced", ngrams=1, min_count=0, min_df=1, max_df_share=1, **settings):
        self.rows, self.settings = sorted(rows), {"model": "complement", "alpha": 3} | settings
        self.vectors = [row[1] if isinstance(row[1], dict) else count_terms(row[1] or "", ngrams) for row in self.rows]
        names = np.array(sorted({name for vector in self.vectors for name in vector}))
        tf = np.array([[vector.get(name, 0) for name in names] for vector in self.vectors], dtype=float)
        self.is_training = np.array([label is not None and split == "train" for _, _, label, split in self.rows])
        self.labels = sorted({row[2] for row in itertools.compress(self.rows, self.is_training)})
        self.is_label = np.array([row[2] for row in self.rows])[:, None] == self.labels

        training_count, df = self.is_training.sum(), (tf[self.is_training] > 0).sum(axis=0)
        weights = tf if weighting == "counts" else np.sqrt(tf)
        if weighting == "balanced":
            weights = weights / np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-300)
        if weighting != "counts":
            weights = weights * (1 + np.log(training_count / (df + 1)))
        is_kept = (
            (df >= min_df) & (tf[self.is_training].sum(axis=0) >= min_count) & (df / training_count <= max_df_share)
        )
        self.features, self.df, self.weights = names[is_kept].tolist(), df[is_kept], weights[:, is_kept]
        self.counts = self.is_label[self.is_training].T @ self.weights[self.is_training]
        self.theta = np.abs(
            ComplementNB(alpha=self.settings["alpha"]).fit(self.counts, self.labels).feature_log_prob_
        ).sum(axis=1)

    def fit_and_score(self, is_training, is_scored):
        """Scores and affinities by document and label, from a new model of the `is_training` documents."""
        counts = self.is_label[is_training].T @ self.weights[is_training]
        counts, weights = counts[:, counts.any(axis=0)], self.weights[is_scored][:, counts.any(axis=0)]
        if self.settings["model"] == "complement":
            model = ComplementNB(alpha=self.settings["alpha"]).fit(counts, self.labels)
            scores = model.predict_joint_log_proba(weights) / (
                self.theta if self.settings.get("normalize_theta") else 1
            )
        else:
            model = MultinomialNB(alpha=self.settings["alpha"], fit_prior=False).fit(counts, self.labels)
            scores = model.predict_joint_log_proba(weights) + np.log(len(self.labels))
        root_shares = np.sqrt(normalize(counts, "l1"))
        selectivities = root_shares.std(axis=0) / (root_shares.mean(axis=0) + 2 / np.sqrt(counts.sum() * len(counts)))
        return scores, weights @ (root_shares * selectivities).T

    def refit_without_each_document(self):
        """Rows of (doc_id, label_index, score, affinity), by brute force."""
        for index in np.flatnonzero(self.is_training):
            is_other = self.is_training & [vector != self.vectors[index] for vector in self.vectors]
            if self.weights[index] @ self.weights[is_other].sum(axis=0) > 0:
                (scores,), (affinities,) = self.fit_and_score(is_other, [index])
                yield from zip(itertools.repeat(self.rows[index][0]), itertools.count(), scores, affinities)

    def build_tables(self, calibration):
        """`calibration` has a row per label: the weights of the three signals, and the bias."""
        predictions, top_labels = [], []
        scores, affinities = self.fit_and_score(self.is_training, ~self.is_training)
        for index, score, affinity in zip(np.flatnonzero(~self.is_training), scores, affinities, strict=True):
            doc_id, _, label, _ = self.rows[index]
            if not self.weights[index].any():
                predictions.append((doc_id, None, None, None, label, None))
                continue
            score = np.where(np.isclose(score, score.max(), rtol=1e-12, atol=0), score.max(), score)
            centered, spread = affinity - affinity.mean(), np.sqrt(affinity.var() + 1e-3 * affinity.mean() ** 2 + 1e-12)
            logits = (calibration.T * [score - score.mean(), centered, centered / spread, np.ones_like(score)]).sum(
                axis=0
            )
            order, probabilities = (
                np.argsort(-logits.round(9), stable=True),
                [pytest.approx(p, abs=1e-7) for p in softmax(logits)],
            )
            best = order[0]
            predictions.append(
                (
                    doc_id,
                    self.labels[best],
                    score[best],
                    score[best] - score[order[1:]].max(),
                    label,
                    probabilities[best],
                )
            )
            top_labels += [
                (doc_id, self.labels[c], rank, probabilities[c])
                for rank, c in enumerate(order[: self.settings.get("top_labels", 3)], 1)
            ]
        sizes = self.is_label[self.is_training].sum(axis=0)
        return {
            "bayes_labels": list(zip(self.labels, itertools.count(), sizes, self.counts.sum(axis=1), self.theta)),
            "bayes_features": list(zip(self.features, self.df, self.counts.sum(axis=0), strict=True)),
            "bayes_counts": [
                (self.labels[c], self.features[t], self.counts[c, t]) for c, t in np.argwhere(self.counts)
            ],
            "bayes_predictions": predictions,
            "bayes_label_probabilities": sorted(top_labels),
        }


def assert_matches_oracle(project, rows, **defaults):
    """The fitted weights are read from the project. A temperature must be a single positive weight."""
    settings = defaults | project.settings.get("bayes", {})
    columns = "score_weight, affinity_weight, relative_affinity_weight, bias"
    calibration = np.array(
        project.query(f"select {columns} from {{schema}}_state.bayes_calibration order by label_index")
    )
    default = "learned" if settings.get("weighting", "balanced") == "balanced" else "temperature"
    if settings.get("calibration", default) == "temperature":
        assert calibration[0, 0] > 0 and (calibration == [calibration[0, 0], 0, 0, 0]).all()
    for name, expected in Oracle(rows, **settings).build_tables(calibration).items():
        columns = "feature, documents, weight" if name == "bayes_features" else "*"
        assert_same_rows(project.read_table(name, columns), expected)


def assert_leave_one_out_matches_refit(project, rows, **defaults):
    actual = project.query("""
        select doc_id, label_index, score, affinity
        from {schema}_state.bayes_leave_one_out_scores join {schema}_state.bayes_documents using (doc_key)""")
    oracle = Oracle(rows, **defaults | project.settings.get("bayes", {}))
    assert actual
    assert_same_rows(sorted(actual), list(oracle.refit_without_each_document()))


def assert_terms_match_oracle(project, rows):
    """Run only the tokenizer."""
    project.run("--select", "+bayes_vectors")
    actual = project.query("""
        select doc_id, feature, frequency
        from {schema}_state.bayes_vectors join {schema}_state.bayes_documents using (doc_key)""")
    ngrams = project.settings.get("bayes", {}).get("ngrams", 1)
    expected = [(doc_id, *term) for doc_id, text, *_ in rows for term in count_terms(text or "", ngrams).items()]
    assert sorted(actual) == sorted(expected)


def set_documents(project, rows, columns=COLUMNS, **keys):
    named = {column: column for column in columns[2:]}
    return project.set(documents={"from": project.write("documents", rows, columns), **named, **keys})


def set_features(project, rows):
    """`rows` are as COLUMNS, with {feature: value} in place of the text."""
    cells = [(doc_id, name, value, *rest) for doc_id, vector, *rest in rows for name, value in vector.items()]
    path = project.write("features", cells, ["doc_id", "feature", "value", "label", "split"])
    return project.set(features={"from": path, "label": "label", "split": "split"})
