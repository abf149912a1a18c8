"""Delimited files, workbooks and JSON give the clean file's rows, or an error that names the cause."""

import gzip
import json
from compression import zstd
from datetime import datetime

import openpyxl
import pytest
from input_reader import run_with_reader

CLEAN = "user_id,item_id,rating\n007,a,4.5\n7,#b,3\nO'Neil,a,1\n"
ROWS = [("007", "a", 4.5), ("7", "#b", 3), ("O'Neil", "a", 1)]
HEADERLESS = {"read_options": {"header": False}}
REGULAR_FILES = [
    CLEAN,
    "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
    CLEAN.replace(",", "\t").replace("user_id\titem_id", " User ID \tItemId").replace("007", '"007"'),
    CLEAN.replace(",", "|").replace("\n", "\r"),
    CLEAN.replace(",", ", ").replace(" a,", ' "a",'),
    CLEAN.replace("\n", ",\n") + ",,,\n",
    "Ratings export\n\n" + CLEAN.replace("\n7", "\n\n,,\n7").replace("007", '"007"'),
    "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    CLEAN.replace("\n", ',"x\ny"\n').rstrip(),
    CLEAN.replace("\n", ',"x\\"y"\n').replace('"x\\"y"', "note", 1),
]
IRREGULAR_FILES = [
    CLEAN.replace("\n", "\r\n", 2),
    CLEAN.replace("\n7", "\n   \n7"),
    CLEAN.replace("4.5", "4.5,,"),
    CLEAN.replace("\n", ',"x" y\n'),
]


@pytest.mark.parametrize("has_plugin", [True, False])
def test_layouts(project, has_plugin):
    def check(reader):
        for content in REGULAR_FILES:
            opened = reader.open_input(reader.write_files({"a.csv": content}), rating="rating")
            assert reader.select_rows(opened) == ROWS, content
            assert "read_csv" in opened["rows"], content
        for content in IRREGULAR_FILES:
            if has_plugin:
                assert reader.read_file(content, rating="rating") == ROWS, content
            elif ",," not in content:
                assert "needs the plugin" in reader.get_error(reader.read_file, content, rating="rating"), content

    run_with_reader(project, check, has_plugin)


def test_errors_name_the_cause_and_no_user(project):
    def check(reader):
        for content, keys, cause in [
            ("", {}, "is empty"),
            ("\ufeff\n\n", {}, "is empty"),
            (CLEAN.replace("user_id", "customer"), {}, "no column `user_id`. Its columns: customer, item_id, rating"),
            (CLEAN.replace("rating", "item_id"), {}, "`item_id` twice"),
            ("O'Neil,a,1\n", {}, "header: false"),
            ("O'Neil_user,product,rating\n", {"rating": "rating"}, "header: false"),
            ("CustomerID,StockCode\n", {}, "Its columns: CustomerID, StockCode"),
            (CLEAN + "Total: 3\n", {}, "line 5 of"),
            (CLEAN + "O'Neil, John,a,2\n", {}, "has 4 cells, and the header has 3"),
            (CLEAN + "item_id,user_id,rating\na,O'Neil,1\n", {}, "second header"),
            (CLEAN + "O'Neil,a,\"4", {}, "quote that is not closed"),
            (CLEAN.replace("Neil", "Neilé").encode("latin-1"), {}, "line 4 of"),
            (CLEAN.encode("utf-16"), {}, "read_options.encoding"),
            (CLEAN, {"read_options": {"encoding": "klingon"}}, "`klingon` is not a known"),
            (CLEAN, {"read_options": {"ignore_errors": True}}, "would drop rows"),
            (CLEAN, {"read_options": {"heder": True}}, "heder"),
            (CLEAN, {"null_values": "NA"}, "must be a list"),
            ("1::O'Neil::5\n", HEADERLESS, 'read_options.delim to "::"'),
            ("1::Heat::Action|Crime\n", HEADERLESS, 'read_options.delim to "::"'),
            ("1 O'Neil\n", HEADERLESS, "read_options.delim"),
            ("O'Neil, J\nbob\n", {"name": "forgotten_users", **HEADERLESS}, "line 1 of"),
            (CLEAN, {"read_options": {"skip": "two"}}, "skip must be"),
            ("1;2;4,5\n1;3;2,5\n", HEADERLESS, "both"),
            ("oats,jam,tea\nrice,tea\njam\ntea,jam,rice\n", HEADERLESS, "basket"),
            ("oats,jam,tea,\nrice,tea,,\njam,,,\ntea,jam,rice,oats\n", HEADERLESS, "basket"),
            ("1,2\n1,3,4\nO'Neil,2,3,4\n", HEADERLESS, "line 3 of"),
            ("1,hello\n2,hello, world\n", {"name": "documents", **HEADERLESS}, "line 2 of"),
            ("1,2\nO'Neil\n3,4\n", HEADERLESS, "line 2 of"),
        ]:
            message = reader.get_error(reader.read_file, content, **keys)
            assert cause in message and "Neil" not in message, (content, message)
        for file_name, content in [
            ("a.csv.gz", gzip.compress(CLEAN.encode() * 100)[:-20]),
            ("a.jsonl", '{"user_id": 1, "item_id": 2}\n{"user_id": "O\'Neil", \n'),
            ("a.jsonl", '{"user_id": 1, "item_id": 2}\n["O\'Neil"]\n'),
            ("a.jsonl", '{"user_id": "O\'Neil", "item_id": 2, "item_id": 3}\n'),
            ("a.parquet", CLEAN),
            ("a.xlsx", CLEAN),
            ("a.zip", CLEAN),
        ]:
            message = reader.get_error(reader.read_file, content, file_name)
            assert file_name in message and "Neil" not in message and "ignore_errors" not in message, message

    run_with_reader(project, check)


def test_read_options(project):
    def check(reader):
        text = "user_id,item_id\nit’s €,café\n"
        for encoding in ["windows-1252", "utf-16", "utf-16-be", "mac_roman", "utf-8-sig"]:
            content = zstd.compress(text.encode(encoding))
            assert reader.read_file(content, "a.csv.zst", read_options={"encoding": encoding}) == [("it’s €", "café")]
        for content, options, expected in [
            ("1::a:b\n", {"header": False, "delim": "::"}, [("1", "a:b")]),
            ("1::a:b\r\n2::c\n", {"header": False, "delim": "::"}, [("1", "a:b"), ("2", "c")]),
            ("Title\n1,a\n", {"header": False, "skip": 1}, [("1", "a")]),
            ("auth0|1,a\n", {"header": False}, [("auth0|1", "a")]),
            ("1|Toy, The|x\n2|B, A|y\n", {"header": False}, [("1", "Toy, The"), ("2", "B, A")]),
            ("# user_id,item_id\n1,a\n", {}, [("1", "a")]),
            ("user_id,item_id\n1\n", {"null_padding": True}, [("1", None)]),
            ("user_id,item_id\n#1,a\n2,b\n", {"comment": "#"}, [("2", "b")]),
            ("user_id,item_id\n'1,2',a\n", {"quote": "'"}, [("1,2", "a")]),
            ('user_id\titem_id\n1\t"a\nb"\n', {"quote": '"'}, [("1", "a\nb")]),
            ("u,i\n1,a\n", {"names": ["user_id", "item_id"]}, [("1", "a")]),
        ]:
            assert reader.read_file(content, read_options=options) == expected, content
        repeated = "item_id,title\n1,a\n" * 2
        assert reader.read_file(repeated, name="items", title="title") == [("1", "a")] * 2
        assert reader.read_file("user_id\nauth0|1\na;b\n", name="forgotten_users") == [("a;b",), ("auth0|1",)]

    run_with_reader(project, check)


def test_null_markers(project):
    def check(reader):
        header = "item_id,title\n"
        for line_end in ["\n", "\r\n"]:  # mixed line ends select the plugin's parser
            for rows, keys, expected in [
                ("NA,NA\n\\N,null", {}, [(None, "NA"), (None, "null")]),
                ('"NA",a', {}, [("NA", "a")]),
                ('"NA",a\nNA,"NA"', {}, [("NA", "a"), (None, "NA")]),
                ("NA,a", {"null_values": []}, [("NA", "a")]),
                ("NA,a\n-,b", {"null_values": ["-"]}, [("NA", "a"), (None, "b")]),
            ]:
                assert reader.read_file(header + rows + line_end, name="items", title="title", **keys) == expected
            content, keys = "doc_id,text,label\n1,a,NA" + line_end, {"name": "documents", "label": "label"}
            assert "null_values" in reader.get_error(reader.read_file, content, **keys)
            assert reader.read_file(content.replace("NA", '"NA"'), **keys) == [("1", "a", "NA")]
            assert reader.read_file(content, null_values=[], **keys) == [("1", "a", "NA")]
            assert reader.read_file(content, null_values=["NA"], **keys) == [("1", "a", None)]

    run_with_reader(project, check)


@pytest.mark.parametrize("has_plugin", [True, False])
def test_long_texts_and_row_ids(project, has_plugin):
    def check(reader):
        text = "word " * 600_000
        directory = reader.write_files({"a.csv": f"id,text\n7,b\n8,{text}\n9,b\n"})
        keys = {"name": "documents", "doc_id": "id", "extra": {"row_id_prefix": ""}}
        opened = reader.open_input(directory / "a.csv", where="id > 7", **keys)
        assert reader.select_rows(opened, ["row_id", "text"]) == [("2", text), ("3", "b")]
        row_ids = reader.select_rows(reader.open_input(directory, **keys), ["doc_id", "row_id"])
        assert [row_ids[0][1], row_ids[2][1]] == ["92eb5ffee6ae2fec-1", "92eb5ffee6ae2fec-2"]  # md5("b")

    run_with_reader(project, check, has_plugin)


def test_workbooks(project):
    def check(reader):
        workbook, path = openpyxl.Workbook(), project.directory / "orders.xlsx"
        workbook.active.append(["Exported by hand"])
        orders = workbook.create_sheet("Orders")
        for row in [["Title"], [], [None, "User ID", "Item\nID", "rating", "at"]]:
            orders.append(row)
        orders.append([None, 17850, 'a,"b"', 4.5, datetime(2026, 1, 5, 12)])
        orders.append([None, "007", 1e15, 3, datetime(2026, 1, 6)])
        workbook.save(path)
        expected = [("007", "1" + "0" * 15, "2026-01-06 00:00:00", 3), ("17850", 'a,"b"', "2026-01-05 12:00:00", 4.5)]
        assert reader.select_rows(reader.open_input(path, rating="rating", event_time="at")) == expected
        workbook.copy_worksheet(orders)
        workbook.save(path)
        assert "read_options.sheet to one of: Orders, Orders Copy" in reader.get_error(reader.open_input, path)
        assert len(reader.select_rows(reader.open_input(path, read_options={"sheet": "Orders"}))) == 2

    run_with_reader(project, check)


def test_json(project):
    def check(reader):
        records = [
            {"user_id": "u", "item": {"id": 7, "Size": 1}, "items": [1], "details": {"Cord": 1}, "extra": {}},
            {"user_id": 2**63 + 1, "item": {"id": "007", "size": 2, "tags": {}}, "items": 2, "details": {"cord": 1}},
        ]
        lines = "\n".join(map(json.dumps, records))
        for content in [lines, "\ufeff" + lines, json.dumps(records, indent=1)]:
            assert reader.read_file(content, "a.json", item_id="item.id") == [(str(2**63 + 1), "007"), ("u", "7")]
        assert reader.read_file('{"user_id": NaN, "item_id": 1.0}', "a.jsonl") == [(None, "1")]
        for column in ["items", "item", "items.id"]:
            assert "list" in reader.get_error(reader.read_file, lines, "a.json", item_id=column)
        directory = reader.write_files({"a.jsonl": lines, "b.jsonl": '{"item": {"id": 1}}'})
        assert "b.jsonl) has no column `user_id`" in reader.get_error(reader.open_input, directory, item_id="item.id")

    run_with_reader(project, check)


def test_hidden_names_and_unchanged_files(project):
    def check(reader):
        names = ["_root/a.csv", "_root/x/b [1].csv", "_root/x/b 1.csv", "_root/_tmp/0/c.csv", "_root/x/.old/d.csv"]
        contents = {name: f"user_id,item_id\n{index},a\n" for index, name in enumerate(names)}
        directory = reader.write_files(contents) / "_root"
        for pattern in ["", "/", "/*", "/**/*.csv"]:
            opened = reader.open_input(f"{directory}{pattern}")
            assert reader.select_rows(opened, ["user_id"]) == [("0",), ("1",), ("2",)] and opened["file_count"] == 3
        fingerprint = reader.macros["get_input_fingerprint"](opened["config"])

        unchanged = reader.open_input(directory, stored_state=opened["state"], skip_unchanged_files=True)
        assert reader.select_rows(unchanged) == [] and unchanged["type_categories"] == opened["type_categories"]
        assert reader.macros["get_input_fingerprint"](opened["config"]) == fingerprint
        (directory / "a.csv").write_text("user_id,item_id\n9,a\n")
        changed = reader.open_input(directory, stored_state=opened["state"], skip_unchanged_files=True)
        assert reader.select_rows(changed) == [("9", "a")] and changed["file_count"] == 3
        assert reader.macros["get_input_fingerprint"](opened["config"]) != fingerprint

        contents = {"dt=1/a.csv": "user_id,item_id\n1,a\n", "dt=a%20b/a.csv": "item_id;user_id\r\nb;2\n"}
        opened = reader.open_input(reader.write_files(contents), item_id="dt")
        assert reader.select_rows(opened) == [("1", "1"), ("2", "a b")]

    run_with_reader(project, check)
