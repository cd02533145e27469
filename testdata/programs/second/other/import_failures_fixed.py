import json
from dataclasses import dataclass, field


class SchemaError(Exception):
    pass


@dataclass
class Summary:
    imported: int = 0
    failures: list = field(default_factory=list)


def read_feed(name):
    version = 1 if name.endswith(("0", "5")) else 2
    return json.dumps({"version": version, "body": name * 50_000})


def import_feed(name):
    raw = read_feed(name)
    document = json.loads(raw)
    if document["version"] != 1:
        raise SchemaError(f"unsupported version {document['version']}")
    return len(document["body"])


def import_all(names):
    summary = Summary()
    for name in names:
        try:
            import_feed(name)
        except SchemaError as exc:
            summary.failures.append((name, str(exc)))
        else:
            summary.imported += 1
    return summary


if __name__ == "__main__":
    summary = import_all(f"vendor-{n}" for n in range(180))
    print(f"{summary.imported} imported, {len(summary.failures)} failed")
    for name, reason in summary.failures[:5]:
        print(f"  {name}: {reason}")
