"""The LDA baseline that arguments are compared with."""

import re

from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer

from talkpoint_core.contracts.fitting import TopicRequest, Topics

WORDS_SHOWN = 6
PASSES = 20

_LINK = re.compile(r"https?://\S+|www\.\S+")


def find_topics(request: TopicRequest) -> Topics:
    vectorizer = CountVectorizer(
        stop_words="english",
        token_pattern=r"\b[^\W\d_]{3,}\b",
        min_df=2,
        max_df=0.9,
        max_features=10_000,
    )
    try:
        counts = vectorizer.fit_transform(_LINK.sub(" ", text) for text in request.texts)
    except ValueError:  # scikit-learn's way to say that no word is left
        return Topics(words=[], assigned=[None] * len(request.texts))
    model = LatentDirichletAllocation(request.topics, max_iter=PASSES, random_state=request.seed)
    likeliest = model.fit_transform(counts).argmax(axis=1)
    words = vectorizer.get_feature_names_out()
    return Topics(
        words=[", ".join(words[(-row).argsort()[:WORDS_SHOWN]]) for row in model.components_],
        assigned=[
            int(topic) if known else None
            for topic, known in zip(likeliest, counts.getnnz(axis=1), strict=True)
        ],
    )
