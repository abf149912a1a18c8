"""The tokenizer's scripts for Spark's `SELECT TRANSFORM`. An input line is a key, a tab and a text."""

import sys
import unicodedata

BATCH_BYTES = 1 << 22


def write_normalized_texts() -> None:
    """Apply Unicode NFC. The texts are UTF-8 in hex."""
    for line in sys.stdin:
        key, encoded = line.split("\t")
        text = bytes.fromhex(encoded).decode(errors="replace")
        print(key, unicodedata.normalize("NFC", text).encode().hex(), sep="\t")


def write_term_counts() -> None:
    """Write each key with the fields of count_terms(), and the frequencies joined by commas."""
    while lines := sys.stdin.buffer.readlines(BATCH_BYTES):
        # A task without input, and the other script, do not pay for these imports.
        import pyarrow as pa
        import pyarrow.compute as pc
        from pyarrow import csv

        from kindred_udfs.term_counts import count_terms

        keys, texts = zip(*(line.split(b"\t", 1) for line in lines), strict=True)
        counts = count_terms(pa.chunked_array([texts], pa.large_binary()))
        columns = {"key": pa.array(keys, pa.string())} | dict(zip(counts.type.names, counts.flatten(), strict=True))
        columns["frequencies"] = pc.binary_join(columns["frequencies"].cast(pa.list_(pa.string())), ",")
        options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
        csv.write_csv(pa.table(columns), sys.stdout.buffer, options)


if __name__ == "__main__":
    {"normalize": write_normalized_texts, "count": write_term_counts}[sys.argv[1]]()
