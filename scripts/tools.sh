# Gets the programs that the checks use, into .tools. Source it at the top of the repository.

tools=$PWD/.tools
# The engines neither look for updates nor read the user's settings.
export CHECKPOINT_DISABLE=1 TF_CLI_CONFIG_FILE=/dev/null

pinned_version() {
  case $1 in
    tofu) echo 1.11.5 ;;
    terraform) echo 1.15.5 ;;
    terragrunt) echo 1.0.6 ;;
    pre-commit) echo 4.7.0 ;;
    jq) echo 1.8.2 ;;
    golangci-lint) echo 2.12.2 ;;
  esac
}

have() { command -v "$1" >/dev/null; }

sha256() {
  if have sha256sum; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

# from_conda_forge PROGRAM VERSION PREFIX
from_conda_forge() {
  local package=$1
  if [ "$1" = tofu ]; then package=opentofu; fi
  have micromamba || return
  if [ "$1" = pre-commit ] || [ "$1" = jq ]; then
    # These need their dependencies, whose programs stay off PATH.
    micromamba create --yes --quiet --root-prefix "$tools/mamba" --prefix "$3/env" \
      --override-channels --channel conda-forge "$1==$2" >&2 && mkdir "$3/bin" && ln -s "../env/bin/$1" "$3/bin/"
    return
  fi
  # Without --no-deps, terragrunt would bring a terraform of any version.
  micromamba create --yes --quiet --no-deps --root-prefix "$tools/mamba" --prefix "$3" \
    --override-channels --channel conda-forge "$package==$2" >&2
}

# from_tofu_release PROGRAM VERSION PREFIX
from_tofu_release() (
  [ "$1" = tofu ] && have curl || exit
  release=https://github.com/opentofu/opentofu/releases/download/v$2
  archive=tofu_$2_$(go env GOHOSTOS)_$(go env GOHOSTARCH).tar.gz
  mkdir -p "$3/bin" && cd "$3" || exit
  for file in "$archive" "tofu_$2_SHA256SUMS"; do
    curl --proto '=https' --fail --silent --show-error --location --connect-timeout 20 \
      --output "$file" "$release/$file" || exit
  done
  if ! grep -qFx "$(sha256 "$archive")" "tofu_$2_SHA256SUMS"; then
    echo "$archive does not match its published checksum" >&2
    exit 1
  fi
  tar -xzf "$archive" -C bin "tofu$(go env GOEXE)" && rm "$archive"
)

# provide PROGRAM puts it on PATH, or fails.
provide() {
  local version prefix source
  version=$(pinned_version "$1")
  prefix=$tools/$1-$version
  # CI takes nothing from PATH, so that its verdict does not vary by machine.
  if [ -z "${CI:-}" ] && have "$1"; then return; fi
  for source in from_conda_forge from_tofu_release; do
    # The stamp tells a finished installation from an interrupted one.
    if [ -e "$prefix/installed" ]; then break; fi
    rm -rf "$prefix"
    if "$source" "$1" "$version" "$prefix"; then
      touch "$prefix/installed"
      echo "Installed $1 $version in .tools" >&2
    fi
  done
  if [ ! -e "$prefix/installed" ]; then
    echo "Could not get $1 $version. That takes micromamba on PATH, and access to conda-forge." >&2
    return 1
  fi
  PATH=$prefix/bin:$PATH
}
