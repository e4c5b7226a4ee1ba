# Sourced by the scripts that run several checks. A failed step does not stop the later ones.

passed_steps=0
failed_steps=()

# step NAME COMMAND...
step() {
  local name=$1 start=$SECONDS outcome=ok
  shift
  echo "== $name"
  if "$@"; then
    ((++passed_steps))
  else
    outcome=FAILED
    failed_steps+=("$name")
  fi
  echo "== $name: $outcome in $((SECONDS - start)) s"
}

# Prints the totals, and fails if a step did.
finish_steps() {
  ((${#failed_steps[@]} == 0)) || printf 'Failed: %s\n' "${failed_steps[@]}"
  echo "$passed_steps passed, ${#failed_steps[@]} failed"
  ((${#failed_steps[@]} == 0))
}
