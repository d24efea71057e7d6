"""CMake's commands that compute: lists, strings, paths and sums."""

import json
import posixpath
import re

from orchestrator.therock.cmake_interpreter import Handler, Interpreter
from orchestrator.therock.cmake_language import by_keyword, split_list


def _list(run: Interpreter, words: list[str]) -> None:
    action, name, *rest = words
    items = split_list(run.value(name))
    match action:
        case "LENGTH":
            run.assign(rest[0], str(len(items)))
        case "GET":
            run.assign(rest[-1], ";".join(items[int(index)] for index in rest[:-1]))
        case "JOIN":
            run.assign(rest[1], rest[0].join(items))
        case "FIND":
            run.assign(rest[1], str(items.index(rest[0]) if rest[0] in items else -1))
        case _ if (changed := _changed_list(action, items, rest)) != items:
            run.assign(name, ";".join(changed))


def _changed_list(action: str, items: list[str], rest: list[str]) -> list[str]:
    match action, *rest[:1]:
        case "APPEND", _:
            return items + rest
        case "PREPEND", _:
            return rest + items
        case "INSERT", index:
            return items[: int(index)] + rest[1:] + items[int(index) :]
        case "REMOVE_ITEM", _:
            return [item for item in items if item not in rest]
        case "FILTER", mode:
            return [each for each in items if bool(re.search(rest[2], each)) == (mode == "INCLUDE")]
        case "TRANSFORM", "APPEND" | "PREPEND" if len(rest) == 2:
            return [item + rest[1] if rest[0] == "APPEND" else rest[1] + item for item in items]
        case ("REMOVE_DUPLICATES",):
            return list(dict.fromkeys(items))
        case ("REVERSE",):
            return items[::-1]
        case ("SORT",):
            return sorted(items)
    return items


def _string(run: Interpreter, words: list[str]) -> None:
    match words:
        case "TOUPPER", text, out:
            run.assign(out, text.upper())
        case "TOLOWER", text, out:
            run.assign(out, text.lower())
        case "STRIP", text, out:
            run.assign(out, text.strip())
        case "LENGTH", text, out:
            run.assign(out, str(len(text.encode())))
        case "APPEND", out, *texts:
            run.assign(out, run.value(out) + "".join(texts))
        case "PREPEND", out, *texts:
            run.assign(out, "".join(texts) + run.value(out))
        case "CONCAT", out, *texts:
            run.assign(out, "".join(texts))
        case "JOIN", glue, out, *texts:
            run.assign(out, glue.join(texts))
        case "REPLACE", old, new, out, *texts:
            run.assign(out, "".join(texts).replace(old, new))
        case "FIND", text, part, out, *reverse:
            run.assign(out, str(text.rfind(part) if reverse else text.find(part)))
        case "SUBSTRING", text, start, length, out:
            run.assign(out, text[int(start) :][: None if length == "-1" else int(length)])
        case "REGEX", "MATCH", pattern, out, *texts:
            run.search(pattern, "".join(texts))
            run.assign(out, run.value("CMAKE_MATCH_0"))
        case "REGEX", "REPLACE", pattern, new, out, *texts:
            run.assign(out, re.sub(pattern, new.replace("\\0", "\\g<0>"), "".join(texts)))
        case "JSON", out, "GET", text, key:
            run.assign(out, str(json.loads(text)[key]))


def _path(run: Interpreter, words: list[str]) -> None:
    action, name, *rest = words
    given = by_keyword(rest, ("NORMALIZE", "BASE_DIRECTORY", "OUTPUT_VARIABLE"))
    out, path = given.get("OUTPUT_VARIABLE", [name])[0], run.value(name)
    match action, *given[""]:
        case ("ABSOLUTE_PATH",):
            run.assign(out, run.absolute(path, *given.get("BASE_DIRECTORY", [])[:1]))
        case ("NORMAL_PATH",):
            run.assign(out, posixpath.normpath(path))
        case "APPEND", *parts:
            run.assign(out, posixpath.join(path, *parts))
        case "IS_ABSOLUTE", answer:
            run.assign(answer, "ON" if path.startswith("/") else "OFF")
        case "GET", "PARENT_PATH", answer:
            run.assign(answer, posixpath.dirname(path))
        case "GET", "FILENAME", answer:
            run.assign(answer, posixpath.basename(path))


def _filename_component(run: Interpreter, words: list[str]) -> None:
    match words:
        case out, path, "ABSOLUTE" | "REALPATH":
            run.assign(out, run.absolute(path))
        case out, path, "DIRECTORY" | "PATH":
            run.assign(out, posixpath.dirname(path))
        case out, path, "NAME":
            run.assign(out, posixpath.basename(path))


def _math(run: Interpreter, words: list[str]) -> None:
    """Sums and differences only: counters and offsets. The rest sizes job pools."""
    terms = words[2].replace(" ", "")
    if re.fullmatch(r"-?\d+([-+]\d+)*", terms):
        run.assign(words[1], str(sum(map(int, re.findall(r"[-+]?\d+", terms)))))


VALUE_COMMANDS: dict[str, Handler] = {
    "list": _list,
    "string": _string,
    "cmake_path": _path,
    "get_filename_component": _filename_component,
    "math": _math,
}
