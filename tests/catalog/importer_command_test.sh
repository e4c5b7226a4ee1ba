#!/bin/bash
# The importer as it is typed.
set -euo pipefail

cp -rL tests/catalog/data "$TEST_TMPDIR/include"
tools/importer/importer --out "$TEST_TMPDIR/imported" --root "$TEST_TMPDIR/include" --clang=-DUNUSED \
  "$TEST_TMPDIR/include/sample.h" 2>"$TEST_TMPDIR/skipped"
grep -q '^sample.h: skipped Twice: an inline function$' "$TEST_TMPDIR/skipped"
grep -q '"function": "Open"' "$TEST_TMPDIR/imported/sample.h.json"
test -f "$TEST_TMPDIR/imported/sub/base.h.json"

if tools/importer/importer --out "$TEST_TMPDIR/skipped/below a file" "$TEST_TMPDIR/include/sample.h" \
  2>"$TEST_TMPDIR/error"; then exit 1; fi
grep -q 'sample.h.json: cannot be written' "$TEST_TMPDIR/error"
