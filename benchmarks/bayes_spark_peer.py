"""MLlib from text to predictions: `python -m benchmarks.bayes_spark_peer DOCUMENTS PREDICTIONS`, with Parquet files."""

import sys

from pyspark.ml import Pipeline
from pyspark.ml.classification import NaiveBayes
from pyspark.ml.feature import IDF, CountVectorizer, IndexToString, RegexTokenizer, StringIndexer

from benchmarks.als_peer import start_session


def main(documents: str, predictions: str) -> None:
    rows = start_session().read.parquet(documents)
    train, test = rows.where("split = 'train'"), rows.where("split <> 'train'")
    labels = StringIndexer(inputCol="label", outputCol="label_index").fit(train)
    pipeline = Pipeline(
        stages=[
            RegexTokenizer(inputCol="text", outputCol="words", pattern=r"[^\p{L}\p{N}]+"),
            CountVectorizer(inputCol="words", outputCol="counts"),
            IDF(inputCol="counts", outputCol="features"),
            NaiveBayes(modelType="complement", labelCol="label_index"),
            IndexToString(inputCol="prediction", outputCol="predicted", labels=labels.labels),
        ]
    )
    model = pipeline.fit(labels.transform(train))
    model.transform(test).select("doc_id", "label", "predicted").write.parquet(predictions)


if __name__ == "__main__":
    main(*sys.argv[1:])
