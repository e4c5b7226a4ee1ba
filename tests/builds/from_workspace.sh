#!/usr/bin/env bash
# Tests the Bazel files of docs/ci.md, and those of workspace/, in a workspace outside the checkout.
set -euo pipefail

checkout=$PWD
folder=$(mktemp -d)
bazel() { "$checkout/tools/bazel" --output_base="$folder/output" "$@"; }
trap 'bazel shutdown; chmod -R u+w "$folder"; rm -rf "$folder"' EXIT

# The files as they are now, committed or not.
mkdir "$folder/fakenpu" "$folder/user"
git ls-files -z --cached --others --exclude-standard | tar -c --null -T - --ignore-failed-read |
  tar -x -C "$folder/fakenpu"
cd "$folder/fakenpu"
git init --quiet --initial-branch=main
git add --all
git -c user.name=test -c user.email=test@localhost commit --quiet --message=Snapshot

cd "$folder/user"
awk '/^```/ { file = $2; next } file { print >file }' "$checkout/docs/ci.md"
sed -i "s|/path/to/fakenpu|$folder/fakenpu|" WORKSPACE
mkdir examples
cp "$checkout"/examples/{transfer.cc,copy-fails.json} examples
cp -R "$checkout/tests/builds/workspace" more
mv more/BUILD.user more/BUILD.bazel
mv more/bazelrc .bazelrc
cp app_test.cc thermo.h more

bazel test //...
if bazel test --test_output=summary //more:unfired //more:ignores_failures; then exit 1; fi
grep -q 'never fired' bazel-testlogs/more/unfired/test.log
grep -q 'sweep failed' bazel-testlogs/more/ignores_failures/test.log
[[ $(find -L bazel-testlogs/sweep -name test.xml -exec grep -l aclrtMalloc {} + | wc -l) == 2 ]]

# Some options guard against faults that no quick test shows.
bazel aquery --noinclude_artifacts 'inputs(".*/stubs/core/dispatch.cc", deps(//:clean))' >commands
for option in $(grep -oP ' --c(xx)?opt=\K\S+' "$checkout/tools/workspace/product.bazelrc") -fPIC; do
  grep -qF -- "$option" commands || { echo "our code was compiled without $option" >&2 && exit 1; }
done

sed -i "s|^git_repository(.*|local_repository(name = \"fakenpu\", path = \"$folder/fakenpu\")|" WORKSPACE
bazel test --nocache_test_results //...
