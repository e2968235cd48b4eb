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
    moto_server) echo 5.1.22 ;;
    terraform-provider-archive) echo 2.8.0 ;;
    terraform-provider-aws) echo 6.46.0 ;;
    terraform-provider-azurerm) echo 4.74.0 ;;
    terraform-provider-github) echo 5.45.0 ;;
    terraform-provider-google) echo 7.33.0 ;;
    terraform-provider-local) echo 2.9.0 ;;
    terraform-provider-null) echo 3.3.0 ;;
    terraform-provider-random) echo 3.9.0 ;;
    terraform-provider-time) echo 0.14.0 ;;
    terraform-provider-tls) echo 4.3.0 ;;
  esac
}

have() { command -v "$1" >/dev/null; }

sha256() {
  if have sha256sum; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

# conda_create PREFIX ARGUMENT...
conda_create() {
  micromamba create --yes --quiet --root-prefix "$tools/mamba" --override-channels --channel conda-forge --prefix "$@" >&2
}

# from_conda_forge PROGRAM VERSION PREFIX
from_conda_forge() {
  local program=$3/env/bin/$1
  have micromamba || return
  # Dependencies stay off PATH: terragrunt, for one, would bring a terraform of any version.
  case $1 in
    tofu) conda_create "$3/env" --no-deps "opentofu==$2" ;;
    pre-commit | jq) conda_create "$3/env" "$1==$2" ;;
    moto_server) conda_create "$3/env" "moto==$2" flask flask-cors ;;
    terraform-provider-*) conda_create "$3/env" --no-deps "$1==$2" && program=$(find "$3/env/plugins" -type f -name "$1_v*") ;;
    *) conda_create "$3/env" --no-deps "$1==$2" ;;
  esac && mkdir "$3/bin" && ln -s "../${program#"$3/"}" "$3/bin/$1"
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
  # CI takes nothing from PATH, so that its verdict does not vary by machine. Elsewhere an engine there is the last resort.
  case $1 in
    tofu | terraform | terragrunt) ;;
    *) if [ -z "${CI:-}" ] && have "$1"; then return; fi ;;
  esac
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
    if [ -z "${CI:-}" ] && have "$1"; then return; fi
    echo "Could not get $1 $version. That takes micromamba on PATH, and access to conda-forge." >&2
    return 1
  fi
  PATH=$prefix/bin:$PATH
}
