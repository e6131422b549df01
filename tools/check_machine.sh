#!/bin/sh
# Checks that the machine has each thing named, and says how to get those that it lacks.
missing=0

lacks() { # what, then its package on Debian and on Fedora
  printf 'kemcore needs %s.\n  Debian, Ubuntu, Raspberry Pi OS: sudo apt install %s\n' "$1" "$2" >&2
  printf '  Fedora: sudo dnf install %s\n' "$3" >&2
  missing=1
}

works() { "$@" >/dev/null 2>&1; }

for need in "$@"; do
  case $need in
  cc) works ${CC:-cc} --version || lacks "a C compiler" build-essential gcc ;;
  c++) works ${CXX:-g++} --version || lacks "a C++ compiler" build-essential gcc-c++ ;;
  make) works make --version || lacks "GNU make" make make ;;
  perl) works perl -MFindBin -MPod::Usage -e 1 || lacks "Perl, for Verilator" perl perl ;;
  python)
    works python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
      lacks "Python 3.10 or later, as python3" python3 python3
    ;;
  venv) works python3 -c 'import ensurepip' || lacks "Python's venv module" python3-venv python3 ;;
  libpython)
    works .tools/venv/bin/find_libpython ||
      lacks "Python's shared library, for cocotb" python3-dev python3-devel
    ;;
  plain-path)
    case $PWD in *[[:space:]]*)
      echo "Verilator cannot build in a path with a space: move the clone out of '$PWD'." >&2
      missing=1
      ;;
    esac
    ;;
  esac
done
exit $missing
