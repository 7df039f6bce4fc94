"""The least cosine between ceil's vectors and sentence-transformers', for well-known encoders.

Both read a text's first `encoder.max_length` tokens. Ends with an error below 0.999.
"""

import numpy as np
from corpora import Labelled, announce, parser_for
from sentence_transformers import SentenceTransformer

from ceil.base.neighbours import unit
from ceil.base.runtime import fixed_threads
from ceil.base.settings import ComputeSettings, EncoderSettings
from ceil.encoding.embed import embed_texts, load_checkpoint, resolve
from ceil.encoding.spec import EncodingSpec

MODELS = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "sentence-transformers/all-mpnet-base-v2",
    "intfloat/e5-small-v2",
    "sentence-transformers/LaBSE",
    "sentence-transformers/distiluse-base-multilingual-cased-v2",
]
#: Model-written.
ODD = [
    *("", " ", ".", "?!", "a", "  two  spaces\tand\na line ", "😀👍", "\u200b", "ÉCOLE İstanbul ß"),
    *(
        "我的包裹还没有到",
        "لم تصل بطاقتي بعد",
        "Мой заказ не пришёл",
        "荷物が届きません",
        "พัสดุยังไม่มา",
    ),
    *("मेरा पार्सल नहीं आया", "ｆｕｌｌ ｗｉｄｔｈ ①", "x" * 300),
]
#: ceil reads these as the words that they are, and sentence-transformers as special tokens.
LITERAL = ["my card [MASK] is lost", "what does <mask> do", "[SEP] or </s> in a file"]


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--datasets", nargs="+", default=["tweet", "stackoverflow", "biomedical"])
    parser.add_argument("--texts", type=int, default=70, help="from each dataset")
    announce(arguments := parser.parse_args())
    real = [t for name in arguments.datasets for t in Labelled.named(name).texts[: arguments.texts]]
    long = [" ".join(real[:60]), " ".join(ODD[9:15] * 20)]
    texts = list(dict.fromkeys(real + long + ODD + LITERAL))
    compute, worst = ComputeSettings(arguments.device, arguments.threads), 1.0

    print(f"{len(texts)} texts. Path, width, least cosine, and the least with special tokens:")
    for name in arguments.models:
        spec = EncodingSpec.of(EncoderSettings(model=name), prompted=False, english=True)
        ours = embed_texts(texts, spec, compute)
        peer = SentenceTransformer(name, device=compute.device)
        peer.max_seq_length = min(peer.max_seq_length, spec.max_length)
        with fixed_threads(compute.threads):
            theirs = peer.encode(texts, batch_size=4)
        cosines = (unit(ours.vectors) * unit(theirs)).sum(axis=1)
        usual, literal = map(np.min, np.split(cosines, [-len(LITERAL)]))
        path = "own" if load_checkpoint(*resolve(spec)) else "handed over"
        print(f"{name:60} {path} {theirs.shape[1]:4} {usual:.6f} {literal:.3f}", flush=True)
        worst = np.minimum(worst, usual)
    if not worst >= 0.999:
        raise SystemExit("The vectors differ.")


if __name__ == "__main__":
    main()
