# Source this from bash or zsh to point builds at the toolkit that it lies in.
eval "$("$(dirname "$(realpath "${BASH_SOURCE:-$0}")")/bin/fakenpu" env || echo false)"
