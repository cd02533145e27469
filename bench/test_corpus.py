"""Tests of the counting, pairing, drawing and tallying in corpus.py."""

import json
import tempfile
import unittest
from collections import Counter
from dataclasses import replace
from pathlib import Path

import corpus
from corpus import Changes, Failure, Finding, Package


def finding(line: int, code: str = "ULK001", severity: str = "warning", scope: str = "Probe.run") -> Finding:
    return Finding("lib", "a.py", line, 1, code, severity, "quoted source", scope, ("self", ".hook"), ("a.py:1",))


class FolderTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))


class SelectTest(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.packages = [Package("lib", [], "src", files=2, lines=3)]
        for name, text in {"db/a.py": "x\ny\n", "dbx/b.py": "z\n", "db/a.pyi": "x\n"}.items():
            file = self.folder / "lib" / "src" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)

    def test_only_matches_whole_names(self) -> None:
        self.assertEqual(corpus.select(self.packages, self.folder, [])[0].lines, {"db/a.py": 2, "dbx/b.py": 1})
        self.assertEqual(corpus.select(self.packages, self.folder, ["lib/db/"])[0].lines, {"db/a.py": 2})

    def test_a_mistyped_part_is_refused(self) -> None:
        for part in ("lib/d", "other"):
            with self.assertRaisesRegex(Failure, f"no file is under {part}:"):
                corpus.select(self.packages, self.folder, ["lib/db", part])

    def test_a_changed_copy_is_refused(self) -> None:
        (self.folder / "lib/src/db/a.py").write_text("x\n")
        with self.assertRaisesRegex(Failure, "has 2 files and 2 lines"):
            corpus.select(self.packages, self.folder, [])

    def test_the_list_loads(self) -> None:
        self.assertEqual(sum(package.files for package in corpus.listed_packages()), 6946)


class NoiseTest(unittest.TestCase):
    def test_notes_count_only_with_strict(self) -> None:
        findings = [finding(1), finding(2, severity="note"), finding(3, "ULK007", "error")]
        self.assertEqual(corpus.noise_table(findings, 4000).splitlines()[2:], [
            "| ULK001 | 0 | 1 | 1 | 0.250 | 0.500 |",
            "| ULK007 | 1 | 0 | 0 | 0.250 | 0.250 |",
            "| All | 1 | 1 | 1 | 0.500 | 0.750 |",
        ])


class CompareTest(unittest.TestCase):
    def test_moving_or_rewording_is_no_change(self) -> None:
        for after in (finding(9), replace(finding(1), message="other", chain=("self", "hooks"))):
            self.assertEqual(corpus.compare([finding(1)], [after]), Changes([], [], []))

    def test_of_like_findings_the_one_that_went_is_named(self) -> None:
        self.assertEqual(corpus.compare([finding(1), finding(2)], [finding(2)]), Changes([], [finding(1)], []))

    def test_like_findings_that_move_keep_their_severities(self) -> None:
        old, new = [finding(1), finding(2, severity="note")], [finding(5, severity="note"), finding(6)]
        self.assertEqual(corpus.compare(old, new), Changes([], [], []))

    def test_each_kind_of_change_is_shown(self) -> None:
        old = [finding(1), finding(5, scope="gone")]
        new = [finding(2, severity="note"), finding(5, "ULK004", scope="gone")]
        self.assertEqual(corpus.describe(corpus.compare(old, new)).splitlines(), [
            "~ lib/a.py:2:1: warning -> note[ULK001] quoted source",
            "- lib/a.py:5:1: warning[ULK001] quoted source",
            "+ lib/a.py:5:1: warning[ULK004] quoted source",
            "1 added, 1 removed, 1 regraded",
        ])


class DrawTest(unittest.TestCase):
    def setUp(self) -> None:
        self.findings = [
            *(finding(n) for n in range(1000)),
            *(finding(n, "ULK007", "error") for n in range(20)),
            *(finding(n, "ULK010") for n in range(3)),
            *(finding(n, "ULK015", "note") for n in range(80)),
            finding(1, "ULK000", "error"),
        ]

    def test_sizes(self) -> None:
        rows = corpus.draw(self.findings, 1)
        groups, codes = Counter(row["group"] for row in rows), Counter(row["code"] for row in rows)
        self.assertEqual((groups["default"], groups["note"]), (100, 50))
        self.assertEqual([codes[code] for code in ("ULK000", "ULK007", "ULK010", "ULK015")], [0, 8, 3, 50])
        self.assertEqual({row["code"] for row in rows if row["group"] == "top-up"}, {"ULK007", "ULK010"})
        self.assertEqual(len({(row["code"], row["line"]) for row in rows}), len(rows))

    def test_the_seed_alone_decides(self) -> None:
        def lines(findings: list[Finding], seed: int) -> list[int]:
            return [row["line"] for row in corpus.draw(findings, seed)]

        self.assertEqual(lines(self.findings, 1), lines(self.findings[::-1], 1))
        self.assertNotEqual(lines(self.findings, 1), lines(self.findings, 2))

    def test_rows_are_unlabelled_and_quote_no_source(self) -> None:
        [row] = corpus.draw([finding(1)], 1)
        self.assertEqual((row["chain"], row["verdict"], row["reason"]), ("self -> .hook", "", ""))
        self.assertNotIn("quoted source", json.dumps(row))


class PrecisionTest(FolderTest):
    def tally(self, text: str) -> list[str]:
        file = self.folder / "sample.jsonl"
        file.write_bytes(text.encode())
        return corpus.precision_table(corpus.read_labels(file)).splitlines()[2:]

    def test_the_top_up_counts_only_by_rule(self) -> None:
        labels = [("default", "A", True), ("default", "B", "true"), ("top-up", "B", False), ("note", "B", "false")]
        lines = [json.dumps({"group": group, "code": code, "verdict": verdict}) for group, code, verdict in labels]
        for text in ("\n".join(lines), "\ufeff" + "\r\n".join(lines) + "\r\n\r\n"):
            self.assertEqual(self.tally(text), [
                "| A | 1/1 (100%) | - |",
                "| B | 1/2 (50%) | 0/1 (0%) |",
                "| All, without the top-up | 2/2 (100%) | 0/1 (0%) |",
            ])

    def test_a_bad_row_is_named(self) -> None:
        for text, message in {
            '\n{"group": "note", "code": "A", "verdict": ""}': ":2: `verdict` must be true or false",
            '{"code": "A", "verdict": true}': ":1: a row needs",
            "{": ":1: not a line of UTF-8 JSON",
            "": "is empty",
        }.items():
            with self.subTest(text), self.assertRaisesRegex(Failure, message):
                self.tally(text)
