# Sourced by the scripts that install their own tools. Everything is printed on stderr, since stdout is the tool's.

# install_debian_packages PACKAGE...
install_debian_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This system has no apt; it needs its own equivalents of: $*" >&2
    return
  fi
  local installed package missing=() as_root=()
  installed=$(dpkg-query --show --showformat=' ${Package}=${db:Status-Status} ' "$@" 2>/dev/null || true)
  for package; do
    [[ $installed == *" $package=installed "* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing with apt: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update >&2 </dev/null || echo "apt-get update failed; trying the package lists as they are" >&2
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# conda_prefix PACKAGE VERSION
conda_prefix() {
  echo "${XDG_CACHE_HOME:-$HOME/.cache}/fakenpu/$1-$2"
}

# install_conda_package PACKAGE VERSION: into its conda_prefix. Fails if there is no micromamba, or if that fails.
install_conda_package() {
  local prefix
  prefix=$(conda_prefix "$1" "$2")
  [[ ! -e $prefix/.complete ]] || return 0
  command -v micromamba >/dev/null || return 1
  mkdir -p "$(dirname "$prefix")" || return 1
  (
    flock 9
    [[ ! -e $prefix/.complete ]] || exit 0
    echo "Installing $1 $2 from conda-forge in $prefix" >&2
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$1=$2" >&2 </dev/null &&
      touch "$prefix/.complete"
  ) 9>"$prefix.lock"
}
