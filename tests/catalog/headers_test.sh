#!/bin/bash
# The generated headers compile without a warning: singly, and together in either order; as C too, where they are C.
set -euo pipefail

include=stubs/catalog/include
flags=(-Wall -Wextra -Werror -fsyntax-only -I "$include")

together() { # Reads header names.
  sed 's/.*/#include "&"/' | gcc "${flags[@]}" "$@" -
}

cpp_headers=()
c_headers=()
while read -r file; do
  header=${file#stubs/catalog/imported/}
  header=${header%.json}
  cpp_headers+=("$header")
  if head -n 1 "$file" | grep -q '"language": "c",'; then c_headers+=("$header"); fi
done < <(find -L stubs/catalog/imported -name '*.json' | sort)
[[ " ${c_headers[*]} " == *" acl/acl.h "*" runtime/rt.h "* ]]

(cd "$include" && g++ "${flags[@]}" -std=c++11 -x c++ "${cpp_headers[@]}")
(cd "$include" && gcc "${flags[@]}" -std=c99 -x c "${c_headers[@]}")
for order in cat tac; do
  find -L "$include" -name '*.h' -printf '%P\n' | sort | "$order" | together -std=c++17 -x c++
  printf '%s\n' "${c_headers[@]}" | "$order" | together -std=c11 -x c
done
printf '%s\n' dump/adump_api.h runtime/rt_external.h experiment/runtime/runtime/rt.h | together -x c++
