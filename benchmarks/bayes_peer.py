"""scikit-learn from text to predictions: `bayes_peer.py DOCUMENTS PREDICTIONS plain|calibrated`, with Parquet files."""

import sys

import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import ComplementNB


def main(documents: str, predictions: str, variant: str) -> None:
    train, test = (pq.read_table(documents, filters=[("split", "=", name)]).to_pydict() for name in ["train", "test"])
    vectorizer = TfidfVectorizer()
    model = CalibratedClassifierCV(ComplementNB(), method="isotonic") if variant == "calibrated" else ComplementNB()
    model.fit(vectorizer.fit_transform(train["text"]), train["label"])
    predicted = model.predict(vectorizer.transform(test["text"]))
    pq.write_table(pa.table({"doc_id": test["doc_id"], "label": test["label"], "predicted": predicted}), predictions)


if __name__ == "__main__":
    main(*sys.argv[1:])
