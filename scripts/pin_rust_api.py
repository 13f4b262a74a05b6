"""Writes the crates' public API as Rust code that compiles only while that API holds.

Before a release, from its checkout:

    RUSTC_BOOTSTRAP=1 RUSTDOCFLAGS='-Zunstable-options --output-format json' \\
        cargo doc --lib --no-deps -p labelrank -p labelrank-io -p labelrank-report
    python scripts/pin_rust_api.py target/doc > crates/labelrank-cli/tests/released/vVERSION.rs

It reads the JSON of Rust 1.95's rustdoc.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = Any
CRATES = ["labelrank", "labelrank_io", "labelrank_report"]
# Traits that stable code cannot name, or that nobody asks for.
UNPINNED = {"Freeze", "StructuralPartialEq", "UnsafeUnpin", "Unpin", "TrivialClone"}
UNPINNED |= {"UnwindSafe", "RefUnwindSafe", "Wording"}
# The standard library defines these in private modules.
OUTSIDE = {
    "alloc::collections": "std::collections",
    "core::iter": "std::iter",
    "core::ops": "std::ops",
    "core::str": "std::str",
    "std::io": "std::io",
    "serde_core": "serde",
    "serde_json": "serde_json",
}
PRELUDE = {"Option", "Vec", "String", "Box", "Into", "From", "AsRef", "Clone", "Copy", "Default"}
PRELUDE |= {"Send", "Sync", "Sized", "Eq", "PartialEq", "Ord", "PartialOrd"}


class Crate:
    def __init__(self, document: Json, public: dict[tuple[str, ...], str]) -> None:
        self.index, self.paths, self.public = document["index"], document["paths"], public
        self.items: list[tuple[str, Json]] = []
        self.own_type = ""
        root = self.index[str(document["root"])]
        self.collect(root, root["name"])

    def all(self, ids: list[int | None]) -> list[Json]:
        return [self.index[str(id)] for id in ids if str(id) in self.index]

    def collect(self, module: Json, prefix: str) -> None:
        for item in self.all(module["inner"]["module"]["items"]):
            name = item["name"]
            if use := item["inner"].get("use"):
                name, item = use["name"], self.index[str(use["id"])]
            if "module" in item["inner"]:
                self.collect(item, f"{prefix}::{name}")
            else:
                self.public[tuple(self.paths[str(item["id"])]["path"])] = f"{prefix}::{name}"
                self.items.append((f"{prefix}::{name}", item))

    def path(self, path: Json) -> str:
        parts = self.paths[str(path["id"])]["path"]
        full = "::".join(parts)
        outside = (f"{new}::{parts[-1]}" for old, new in OUTSIDE.items() if full.startswith(old))
        name = self.public.get(tuple(parts)) or next(outside, "::".join(["std", *parts[1:]]))
        return (parts[-1] if parts[-1] in PRELUDE else name) + self.arguments(path["args"])

    def arguments(self, arguments: Json) -> str:
        if arguments and (call := arguments.get("parenthesized")):
            return f"({', '.join(map(self.type, call['inputs']))}){self.output(call)}"
        given = arguments["angle_bracketed"] if arguments else {"args": [], "constraints": []}
        parts = [one.get("lifetime") or self.type(one["type"]) for one in given["args"]]
        for one in given["constraints"]:
            parts.append(f"{one['name']} = {self.type(one['binding']['equality']['type'])}")
        return f"<{', '.join(parts)}>" if parts else ""

    def output(self, signature: Json) -> str:
        return f" -> {self.type(signature['output'])}" if signature["output"] else ""

    def bounds(self, bounds: Json) -> str:
        return " + ".join(
            bound.get("outlives") or self.path(bound["trait_bound"]["trait"])
            for bound in bounds
            if "use" not in bound
        )

    def type(self, type: Json) -> str:
        ((kind, value),) = type.items()
        match kind:
            case "resolved_path":
                return self.path(value)
            case "generic" | "primitive":
                return self.own_type if value == "Self" else value
            case "borrowed_ref":
                marks = [value["lifetime"], "mut" if value["is_mutable"] else None]
                return "&" + " ".join(filter(None, [*marks, self.type(value["type"])]))
            case "slice":
                return f"[{self.type(value)}]"
            case "array":
                return f"[{self.type(value['type'])}; {value['len']}]"
            case "tuple":
                return f"({', '.join(map(self.type, value))})"
            case "impl_trait":
                return f"impl {self.bounds(value)}"
            case "dyn_trait":
                return "dyn " + " + ".join(self.path(one["trait"]) for one in value["traits"])
            case "qualified_path":
                return f"{self.type(value['self_type'])}::{value['name']}"
        raise ValueError(f"unknown kind of type: {kind}")

    def generics(self, *lists: Json) -> tuple[str, str]:
        """The parameters in angle brackets, and the `where` clause."""
        lifetimes, types, clauses = [], [], []
        for one in (one for generics in lists for one in generics["params"]):
            if "lifetime" in one["kind"]:
                lifetimes.append(one["name"])
            elif not one["kind"]["type"]["is_synthetic"]:
                bounds = self.bounds(one["kind"]["type"]["bounds"])
                types.append(one["name"] + (f": {bounds}" if bounds else ""))
        for one in (one for generics in lists for one in generics["where_predicates"]):
            predicate = one["bound_predicate"]
            clauses.append(f"{self.type(predicate['type'])}: {self.bounds(predicate['bounds'])}")
        parameters = ", ".join(lifetimes + types)
        return parameters and f"<{parameters}>", " where " * bool(clauses) + ", ".join(clauses)

    def signature(self, name: str, function: Json, *outer: Json) -> str:
        parameters, clause = self.generics(*outer, function["generics"])
        inputs = [self.type(type) for _, type in function["sig"]["inputs"]]
        output = self.output(function["sig"])
        # Elided lifetimes follow `self`, which is an ordinary parameter here.
        borrows = "&" in output.replace("&'", "") or "'_" in output or "impl" in output
        if borrows and inputs and inputs[0].startswith("&") and not inputs[0].startswith("&'"):
            inputs[0] = inputs[0].replace("&", "&'s ", 1)
            output = output.replace("'_", "'s").replace("&", "&'s ").replace("&'s '", "&'")
            parameters = "<'s" + (f", {parameters[1:]}" if parameters else ">")
        listed = ", ".join(f"a{at}: {type}" for at, type in enumerate(inputs))
        return f"fn {name}{parameters}({listed}){output}{clause}"

    def call(self, path: str, function: Json, *outer: Json) -> str:
        values = ", ".join(f"a{at}" for at in range(len(function["sig"]["inputs"])))
        return f"{self.signature('f', function, *outer)} {{ {path}({values}) }}"

    def fields(self, path: str, ids: list[int], is_closed: bool) -> tuple[str, str]:
        """A pattern that binds the public fields, and statements that check their types."""
        fields = self.all(list(ids))
        names = [f"{one['name']}: f{at}" for at, one in enumerate(fields)] + [".."] * (
            not is_closed
        )
        types = (self.type(one["inner"]["struct_field"]) for one in fields)
        checks = "".join(f"let _: &{type} = f{at}; " for at, type in enumerate(types))
        return f"{path} {{ {', '.join(names)} }}", checks

    def shape(self, path: str, item: Json) -> str:
        ((kind, inner),) = item["inner"].items()
        is_closed = "non_exhaustive" not in item["attrs"]
        if kind == "struct":
            plain = inner["kind"].get("plain") or {"fields": [], "has_stripped_fields": True}
            arms = [self.fields(path, plain["fields"], is_closed > plain["has_stripped_fields"])]
        else:
            arms = []
            for variant in self.all(inner["variants"]):
                form = variant["inner"]["variant"]["kind"]
                ids = [] if form == "plain" else form.get("tuple") or form["struct"]["fields"]
                is_whole = "non_exhaustive" not in variant["attrs"]
                arms.append(self.fields(f"{path}::{variant['name']}", ids, is_whole))
            arms += [("_", "")] * (not is_closed)
        parameters, _ = self.generics(inner["generics"])
        names = ", ".join(one["name"] for one in inner["generics"]["params"])
        body = " ".join(f"{pattern} => {{ {checks}}}" for pattern, checks in arms)
        return f"fn f{parameters}(x: &{path}{names and f'<{names}>'}) {{ match x {{ {body} }} }}"

    def members(self, path: str, block: Json) -> Iterator[str]:
        self.own_type = self.type(block["for"])
        if not block["trait"]:
            for member in self.all(block["items"]):
                yield from self.checks(f"{path}::{member['name']}", member, block["generics"])
        elif not block["is_negative"] and block["trait"]["path"] not in UNPINNED:
            parameters, clause = self.generics(block["generics"])
            bound = self.path(block["trait"])
            check = f"fn is{parameters[:-1] + ', ' if parameters else '<'}X: {bound}>() {{}}"
            names = [one["name"] for one in block["generics"]["params"] if "type" in one["kind"]]
            given = ", ".join([*names, self.own_type])
            yield f"{check} fn f{parameters}(){clause} {{ is::<{given}>() }}"

    def implementation(self, path: str, trait: Json) -> str:
        """A type that implements the trait with only what it must."""
        self.own_type, parts = "Self", []
        for member in self.all(trait["items"]):
            function = member["inner"].get("function")
            if not function:
                parts.append(f"type {member['name']} = X;")
            elif not function["has_body"]:
                text = self.signature(member["name"], function).replace("a0: &Self", "&self")
                parts.append(f"{text} {{ loop {{}} }}")
        return f"impl {path} for X {{ {' '.join(parts)} }}"

    def checks(self, path: str, item: Json, *outer: Json) -> Iterator[str]:
        ((kind, inner),) = item["inner"].items()
        if kind == "function":
            yield self.call(path, inner, *outer)
        elif kind in ("constant", "assoc_const"):
            yield f"const C: {self.type(inner['type'])} = {path};"
        elif kind == "trait":
            yield self.implementation(path, inner)
        elif kind == "type_alias":
            yield f"use {path};"
        else:
            yield self.shape(path, item)
            for block in (one["inner"]["impl"] for one in self.all(inner["impls"])):
                if not block["blanket_impl"]:
                    yield from self.members(path, block)


def main(folder: Path) -> None:
    public: dict[tuple[str, ...], str] = {}
    crates = [Crate(json.loads((folder / f"{name}.json").read_text()), public) for name in CRATES]
    print("// Generated by scripts/pin_rust_api.py from a release. Never edit it.\nstruct X;")
    for crate in crates:
        for path, item in crate.items:
            for check in crate.checks(path, item):
                print(f"const _: () = {{ {check} }};")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
