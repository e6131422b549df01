# SPDX-License-Identifier: Apache-2.0
"""g++ ignores a misspelled pragma, and AMD's tools may only warn. So only known forms pass."""

import re

# The forms of UG1399 that the design uses. Check a new one against the manual before adding it.
FORMS = (
    r"ALLOCATION function instances=(?P<name>\w+) limit=\d+",  # Vitis
    r"ALLOCATION instances=(?P<name>\w+) limit=\d+ function",  # Vivado HLS
    r"ARRAY_PARTITION variable=(?P<name>\w+) (complete|(cyclic|block) factor=\d+) dim=\d",
    r"DATAFLOW",
    r"INLINE( off)?",
    r"INTERFACE ap_ctrl_none port=return",
    r"INTERFACE axis( register_mode=(off|forward|reverse|both))? port=(?P<name>\w+)",
    r"LOOP_FLATTEN off",
    r"LOOP_TRIPCOUNT min=\d+ max=\d+",
    r"PIPELINE II=\d+",
    r"RESET variable=(?P<name>\w+)",
    r"UNROLL( factor=\d+)?",
)


def faults(source, declarations=""):
    """Each pragma of no known form, or that names what neither text has declared before it."""
    code = re.sub(r"//.*", "", declarations)
    for line in re.sub(r"//.*", "", source).splitlines():
        if not re.search(r"#\s*pragma|_Pragma", line):
            code += f"\n{line}"
            continue
        text = re.sub(r" *= *", "=", line.strip())
        match = next(filter(None, (re.fullmatch(f"#pragma HLS {f}", text) for f in FORMS)), None)
        if not match:
            yield f"unknown pragma: {text}"
        elif (name := match.groupdict().get("name")) and not re.search(rf"\b{name}\b", code):
            yield f"unknown name: {name}"
