"""Reads the pages of `jprof` and `split`, and the tables of expected results."""
import csv
import html
import re


def table(path):
    with open(path, encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def hit_counts(page):
    return [int(count) for count in re.findall(r"Total hit count: (\d+)", page)]


def cells(row):
    return [html.unescape(re.sub("<.*?>", "", cell)) for cell in re.findall("<td.*?>(.*?)</td>", row)]


def listed(page, kind):
    return [cells(row) for row in re.findall(f'<tr class="{kind}">.*', page)]


def functions(page):
    """Name -> (self, total), in the order of the page."""
    return {name: (int(own), int(total)) for _, own, _, total, _, name in listed(page, "function")}


def flat(page):
    return [cells(row) for row in re.findall("<tr><td>.*", page)]


def calls(page, side):
    """(caller, callee) -> count, from the rows of the callers or from those of the callees."""
    found = {}
    for group in re.findall("<tbody.*?</tbody>", page, re.DOTALL):
        (name,) = functions(group)
        for _, count, _, other in listed(group, side):
            assert other.endswith(" (self)") == (other.removesuffix(" (self)") == name)
            other = other.removesuffix(" (self)")
            found[(other, name) if side == "caller" else (name, other)] = int(count)
    return found
