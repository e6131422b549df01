# SPDX-License-Identifier: Apache-2.0
"""Copies of the project, and programs run in them, for tests of the build."""

import os
import shutil
import subprocess

from testkit import ROOT

FOLDERS = ("boards", "hls", "host", "rtl", "sim", "sw_ref", "testkit", "tools")
FILES = ("Makefile", "pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes")
BUILT = shutil.ignore_patterns("__pycache__", "libkemcore.so.*")


def run(*line, cwd, **variables):
    """Keywords are environment variables. The result's stdout includes stderr."""
    return subprocess.run(
        line,
        cwd=cwd,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def output(*line, cwd, **variables):
    """As `run`, for a program that must succeed."""
    result = run(*line, cwd=cwd, **variables)
    assert result.returncode == 0, result.stdout
    return result.stdout


def copy_sources(folder):
    """Files keep their times, so that make finds installed tools up to date."""
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=BUILT)
    for name in FILES:
        shutil.copy2(ROOT / name, folder)
    return folder


def commit_sources(git, folder):
    copy_sources(folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    output(git, "init", cwd=folder)
    output(git, "add", ".", cwd=folder)
    output(git, *author, "commit", "-m", "copy", cwd=folder)
    return folder


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def path_with_broken(folder, *programs):
    """A value for PATH, on which each of these programs is first one that fails."""
    for name in programs:
        write_script(folder / name, f"echo the wrong {name} ran >&2; exit 1")
    return f"{folder}:{os.environ['PATH']}"
