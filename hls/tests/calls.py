# SPDX-License-Identifier: Apache-2.0
"""Finds in a call graph from g++ what cannot be synthesised, or may take secret time."""

import graphlib
import re

_NODE = re.compile(r'^node: \{ title: "([^"]*)" label: "([^"]*)"', re.M)
_EDGE = re.compile(r'^edge: \{ sourcename: "([^"]*)" targetname: "([^"]*)"', re.M)
# AMD's types and streams use the heap in simulation alone.
_LIBRARY = re.compile(r"ap_types/|hls/csim/(hls_stream|ap_axi_sdata)\.h")
# What g++ itself calls, to construct a static variable or to unwind.
_RUNTIME = re.compile(r"__cxa_(guard_\w+|atexit)|_Unwind_Resume|__stack_chk_fail")


def read(graph, folder):
    """The label of every function, and what each one that is defined in `folder` calls."""
    labels = dict(_NODE.findall(graph))
    calls = {title: set() for title, label in labels.items() if f"\\n{folder}/" in label}
    for caller, callee in _EDGE.findall(graph):
        if caller in calls:
            # A constructor or destructor is called by one name, and defined under another.
            calls[caller].add(
                callee if callee in labels else re.sub(r"([CD])1(?=[EI])", r"\g<1>2", callee)
            )
    return labels, calls


def faults(graph, folder):
    """The design may call only its own functions and AMD's types, which leaves out the heap."""
    labels, calls = read(graph, folder)
    for caller, callees in calls.items():
        for callee in callees - calls.keys():
            if not (_LIBRARY.search(labels[callee]) or _RUNTIME.fullmatch(callee)):
                yield f"outside call: {labels[caller]} calls {labels[callee]}"
            elif re.search(r"operator[/%]", labels[callee]):
                yield f"division: in {labels[caller]}"
    try:
        graphlib.TopologicalSorter(calls).prepare()
    except graphlib.CycleError as cycle:
        yield f"recursion: {[labels[title] for title in cycle.args[1]]}"
