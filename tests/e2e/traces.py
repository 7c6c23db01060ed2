"""Writes traces that no real build gives in a test's time. docs/formats.md has the layout."""
import struct
from pathlib import Path

HEADER = b"TOOLPROF" + struct.pack("<I", 1)
BLOCK_SIZE = 128 << 10
RAW_BLOCK, REPEAT_BLOCK = 0, 1
HAS_FILES = 1 << 5
READ, WRITE = 0, 1
MS = 1_000_000


def number(value):
    out = bytearray()
    while value >= 0x80:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(out) + bytes([value])


def frame(content, zeros=0):
    """One zstd frame of `content` and then that many zeros, which take next to no room."""
    pieces = [content[at:at + BLOCK_SIZE] for at in range(0, len(content), BLOCK_SIZE)]
    blocks = [(RAW_BLOCK, len(piece), piece) for piece in pieces]
    blocks += [(REPEAT_BLOCK, min(left, BLOCK_SIZE), b"\0") for left in range(zeros, 0, -BLOCK_SIZE)]
    out = [b"\x28\xb5\x2f\xfd\xc0\x38", struct.pack("<Q", len(content) + zeros)]
    for place, (kind, size, data) in enumerate(blocks, 1):
        out += [struct.pack("<I", size << 3 | kind << 1 | (place == len(blocks)))[:3], data]
    return b"".join(out)


class Sketch:
    def __init__(self, host="host"):
        self.strings, self.tables, self.files = {}, {}, {}
        self.add("hosts", name=host, cores=2)

    def rows(self, table):
        return self.tables.setdefault(table, [])

    def add(self, table, **cells):
        """Returns the number of the new row. Every row of a table names the same columns."""
        for name, value in cells.items():
            if isinstance(value, str):
                cells[name] = self.strings.setdefault(value, len(self.strings) + 1)
        self.rows(table).append(cells)
        return len(self.rows(table)) - 1

    def file(self, path):
        if path not in self.files:
            self.files[path] = self.add("files", path=path)
        return self.files[path]

    def process(self, parent, argv, start_ms, end_ms, cpu_ms=1, reads=(), writes=(), spans=(), stack=None,
                cwd="/project", exit_code=0):
        start_ns, end_ns = start_ms * MS, end_ms * MS
        lists = {
            "arguments": [{"text": word} for word in argv],
            "accesses": [{"file": self.file(path), "kind": READ, "time_ns": start_ns} for path in reads]
            + [{"file": self.file(path), "kind": WRITE, "time_ns": end_ns} for path in writes],
            "spans": [dict(name=name, category=name, start_ns=start_ns, end_ns=end_ns) for name in spans],
            "samples": [] if stack is None else [{"stack": stack, "count": 1}],
        }
        ranges = {}
        for table, rows in lists.items():
            ranges.update({f"{table}.first": len(self.rows(table)), f"{table}.count": len(rows)})
            for row in rows:
                self.add(table, **row)
        return self.add(
            "processes", parent=parent, flags=HAS_FILES, name=argv[0], cwd=cwd, exit_code=exit_code,
            start_ns=start_ns, end_ns=end_ns, user_ns=cpu_ms * MS, sys_ns=0, max_rss_bytes=1 << 20, **ranges,
        )

    def stack(self, names, module="/bin/module"):
        caller = -1
        for name in names:
            function = self.add("functions", name=name, module=module)
            caller = self.add("stacks", caller=caller, function=function)
        return caller

    def save(self, path="build.toolprof"):
        body = [number(0), number(len(self.strings))]
        body += [text.encode(errors="surrogateescape") + b"\0" for text in self.strings]
        for table, rows in self.tables.items():
            body += [table.encode() + b"\0", number(len(rows))]
            for column in rows[0] if rows else ():
                values = [row[column] for row in rows]
                steps = [value - above for value, above in zip(values, [0, *values])]
                body += [column.encode() + b"\0", *(number(step << 1 ^ step >> 63) for step in steps)]
            body.append(b"\0")
        Path(path).write_bytes(HEADER + frame(b"".join(body)))
