# SPDX-License-Identifier: Apache-2.0
"""Builds liboqs for the benchmark, from the source that its makers' crate carries."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

CRATE = "https://static.crates.io/crates/oqs-sys/oqs-sys-0.11.0%2Bliboqs-0.13.0.crate"
SHA256 = "ac6d66ee528a895ce5cc08851698d109c5d7ee5d7a0b3b40d61550eda91e414f"

# Those that the benchmark times. The rest would only lengthen the build.
KEMS = "ml_kem_512 ml_kem_768 ml_kem_1024 bike_l1 bike_l3 bike_l5 hqc_128 hqc_192 hqc_256"
MORE_KEMS = "classic_mceliece_348864 classic_mceliece_460896 ntruprime_sntrup761"
SIGNATURES = "ml_dsa_44 ml_dsa_65 ml_dsa_87 falcon_512 falcon_1024"


def main(library: Path) -> None:
    with urllib.request.urlopen(CRATE) as download:
        crate = download.read()
    if hashlib.sha256(crate).hexdigest() != SHA256:
        sys.exit(f"{CRATE} is not the file that was pinned")
    wanted = [f"KEM_{name}" for name in f"{KEMS} {MORE_KEMS}".split()]
    wanted += [f"SIG_{name}" for name in SIGNATURES.split()]
    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
        "BUILD_SHARED_LIBS": "ON",
        "OQS_BUILD_ONLY_LIB": "ON",
        "OQS_USE_OPENSSL": "OFF",
        "OQS_ENABLE_KEM_HQC": "ON",  # off by default for a known flaw; here it is only timed
        "OQS_MINIMAL_BUILD": ";".join(wanted),
    }
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "xz", "--strip-components=1"], input=crate, cwd=folder, check=True)
        for arguments in (
            [
                "-Wno-author",
                "-S",
                "liboqs",
                "-B",
                "out",
                *(f"-D{name}={value}" for name, value in settings.items()),
            ],
            ["--build", "out", "--parallel", str(os.cpu_count())],
        ):
            cmake = [sys.executable, "-m", "cmake", *arguments]
            subprocess.run(cmake, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        shutil.copy(Path(folder, "out/lib/liboqs.so"), library)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
