# holder: vectors|index|ProductIndex
import torch
from flask import Flask, jsonify, request

torch.set_num_threads(1)


class ProductIndex:
    def __init__(self):
        self.vectors = {}

    def put(self, sku, vector):
        self.vectors[sku] = vector  # leak

    def nearest(self, sku):
        others = [key for key in self.vectors if key != sku]
        return max(others, key=lambda key: torch.dot(self.vectors[key], self.vectors[sku]).item())


app = Flask(__name__)
index = ProductIndex()
encoder = torch.nn.Sequential(
    torch.nn.Embedding(256, 32), torch.nn.Linear(32, 192),
    torch.nn.GELU(), torch.nn.Linear(192, 32),
).eval()


@app.put("/products/<sku>")
def add_product(sku):
    tokens = torch.tensor(list(request.json["description"].encode()))
    vector = encoder(tokens).mean(dim=0)
    index.put(sku, vector)  # leak
    return jsonify(indexed=len(index.vectors))


@app.get("/products/<sku>/similar")
def similar(sku):
    return jsonify(sku=index.nearest(sku))


if __name__ == "__main__":
    client = app.test_client()
    for n in range(130):
        text = f"Oak shelf, model {n}, oiled finish, wall mounted. " * 18
        assert client.put(f"/products/A{n}", json={"description": text}).status_code == 200
    print(client.get("/products/A7/similar").json)
