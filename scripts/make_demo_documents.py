"""Write the made-up shop's support tickets to seeds/: 240 to train on, 60 to test, and 20 that have no label yet."""

import csv
import random
from pathlib import Path

OUTPUT_PATH = Path(__file__).parent.parent / "seeds" / "demo_documents.csv"
PRODUCTS = ["tent", "loaf tin", "helmet", "trowel", "easel", "moka pot", "metronome", "rain jacket"]
OPENINGS = ["Hello.", "Hi there,", "Good morning.", "Sorry to write again.", "Quick question:", ""]
CLOSINGS = ["Thanks!", "Please reply soon.", "Can you help?", "Kind regards.", ""]
TOPICS = {
    "account": [
        "I cannot log in to order the {}.",
        "The link to reset my password has expired.",
        "How do I change the email address on my profile?",
        "Please stop sending me the newsletter.",
        "The sign-in code never reaches my phone.",
    ],
    "billing": [
        "My card was charged twice for the {}.",
        "Could you send an invoice that shows the tax?",
        "The discount code was not taken off the total.",
        "My payment was declined, yet the money has left my bank.",
        "The price of the {} went up at the checkout.",
    ],
    "delivery": [
        "My {} has still not arrived.",
        "The tracking page has not changed for a week.",
        "The courier left the parcel at the wrong address.",
        "Can the {} be shipped before Friday?",
        "Nobody was home, so where is the parcel now?",
    ],
    "returns": [
        "The {} arrived broken and I would like a refund.",
        "Can I exchange the {} for another size?",
        "Where do I print the return label?",
        "I sent the parcel back and have had no money.",
        "The {} is faulty. Is it under warranty?",
    ],
}


def generate_ticket(rng: random.Random, topic: str) -> str:
    """Two sentences on the topic and up to two on any, so that some tickets are hard to classify."""
    noise_sentences = [rng.choice(rng.choice(list(TOPICS.values()))) for _ in range(rng.randrange(3))]
    sentences = [rng.choice(OPENINGS), *rng.sample(TOPICS[topic], 2), *noise_sentences, rng.choice(CLOSINGS)]
    product = rng.choice(PRODUCTS)
    return " ".join(sentence.format(product) for sentence in sentences if sentence)


def main() -> None:
    rng = random.Random(1)
    with OUTPUT_PATH.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["doc_id", "label", "split", "text"])
        for number, split in enumerate(["train"] * 240 + ["test"] * 60 + ["new"] * 20, 1):
            topic = rng.choice(list(TOPICS))
            writer.writerow(
                [f"ticket-{number:03}", "" if split == "new" else topic, split, generate_ticket(rng, topic)]
            )


if __name__ == "__main__":
    main()
