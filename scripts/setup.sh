# shellcheck shell=bash
# Installs and builds. Sourced by scripts/serve, scripts/test, the benchmark and CI.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/searchlight

say() {
    echo "searchlight: $*" >&2
}

stop() {
    say "$@"
    exit 1
}

# Older releases have a SentencePiece that cannot give a token's place in the text.
require_supported_system() {
    local ID='' ID_LIKE='' VERSION_ID='' PRETTY_NAME='' UBUNTU_CODENAME='' release=${OS_RELEASE:-/etc/os-release} major
    # shellcheck disable=SC1090
    [[ -r $release ]] && eval "$(. "$release" && declare -p ID ID_LIKE VERSION_ID PRETTY_NAME UBUNTU_CODENAME)"
    major=${VERSION_ID%%.*}
    if [[ " $ID $ID_LIKE " != *" debian "* && " $ID_LIKE " != *" ubuntu "* ]] ||
        [[ $ID == debian && ${major:-99} -lt 12 ]] || [[ $ID == ubuntu && $major -lt 24 ]] ||
        [[ $UBUNTU_CODENAME =~ ^(bionic|focal|jammy)$ ]] ||
        [[ $(uname -m) != x86_64 && $(uname -m) != aarch64 ]]; then
        say "this script needs Debian 12, Ubuntu 24.04 or later on x86-64 or arm64," \
            "and this is ${PRETTY_NAME:-$(uname -s)} on $(uname -m). Nothing was changed."
        stop "run 'docker compose -f docker/compose.yaml up' instead, or install the libraries in" \
            "scripts/packages/build.apt and run 'cmake -B build && cmake --build build'."
    fi
}

# install_packages LIST...: whatever is missing of scripts/packages/LIST.apt.
install_packages() {
    local list package missing=() as_root=()
    for list in "$@"; do
        while read -r package; do
            [[ -z $package || $package == \#* ]] && continue
            [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
        done <"$ROOT/scripts/packages/$list.apt"
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null || stop "as root, run: apt-get update && apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# python_environment NAME LIST...: $TOOLS/NAME, holding scripts/packages/LIST.pip.
python_environment() {
    local folder=$TOOLS/$1 list lists=() wanted=''
    shift
    for list in "$@"; do
        lists+=(-r "$ROOT/scripts/packages/$list.pip")
        wanted+=$(<"$ROOT/scripts/packages/$list.pip")
    done
    [[ -f $folder/installed && $(<"$folder/installed") == "$wanted" ]] && return 0
    say "installing Python packages ($*) into $folder"
    [[ -x $folder/bin/pip ]] || python3 -m venv "$folder"
    "$folder/bin/pip" install -q "${lists[@]}" >&2
    printf %s "$wanted" >"$folder/installed"
}

# build FOLDER TARGET [CMAKE_OPTION...]
build() {
    local folder=$ROOT/$1 target=$2 generator=()
    shift 2
    [[ -f $folder/CMakeCache.txt ]] || generator=(-G Ninja)
    cmake -S "$ROOT" -B "$folder" "${generator[@]}" --log-level=WARNING "$@" >/dev/null
    cmake --build "$folder" --target "$target" --parallel "$(nproc)" >&2
}
