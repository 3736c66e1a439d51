import numpy as np
import openai
import pytest


def test_the_openai_package_gets_the_same_vectors_in_either_encoding(server):
    sdk = openai.OpenAI(base_url=f"{server.url}/v1", api_key="none")
    texts = ["Wind power is cheap.", "word " * 400]
    packed = sdk.embeddings.create(model="default", input=texts)
    plain = sdk.embeddings.create(model="default", input=texts[0], encoding_format="float")
    assert [item.index for item in packed.data] == [0, 1]
    assert [item.truncated for item in packed.data] == [False, True]
    assert np.allclose(packed.data[0].embedding, plain.data[0].embedding)
    assert len(plain.data[0].embedding) == 384
    assert plain.usage.prompt_tokens == 7


@pytest.mark.parametrize(
    "change", [{"model": "gpt"}, {"input": ""}, {"input": []}, {"input": [1]}, {"dimensions": 3}]
)
def test_a_bad_request_gets_a_problem_document(server, change):
    answer = server.http.post("/v1/embeddings", json={"model": "default", "input": "x"} | change)
    assert answer.status_code == 422
    assert next(iter(change)) in answer.json()["detail"]
