# shellcheck shell=bash
# What the scripts here share. They run as root, keep everything in a folder of their own, and remove it.
set -euo pipefail
# shellcheck source=scripts/setup.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/setup.sh"

((EUID == 0)) || stop "this needs root, to make a Debian system in a folder"
WORK=$(mktemp -d)
SERVER=''

clean_up() {
    [[ -z $SERVER ]] || kill -KILL "$SERVER" 2>/dev/null || true
    rm -rf --one-file-system "$WORK"
}
trap clean_up EXIT

# fresh_system TARGET [MMDEBSTRAP_OPTION...]: the Debian release $RELEASE, or else this machine's, with only apt in it.
fresh_system() {
    local target=$1 release
    shift
    release=${RELEASE:-$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)}
    mmdebstrap --quiet --variant=apt --mode=root "$@" "$release" "$target"
}

# inside COMMAND...: becomes that command, in $WORK/root. Its mounts end with it.
inside() {
    # shellcheck disable=SC2016
    exec unshare --mount sh -ec 'mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"
        exec env HOME=/root PATH=/usr/sbin:/usr/bin chroot "$0" "$@"' "$WORK/root" "$@"
}

# await_server SECONDS: sets URL, once the process $SERVER has written its port to $WORK/output and is ready.
await_server() {
    local deadline=$((SECONDS + $1)) port
    while ((SECONDS < deadline)) && kill -0 "$SERVER" 2>/dev/null; do
        port=$(sed -n 's/^searchlight .* is listening on .*://p' "$WORK/output")
        URL=http://127.0.0.1:$port
        [[ -n $port ]] && curl -sf --noproxy '*' -o /dev/null "$URL/ready" && return 0
        sleep 1
    done
    stop "it never became ready: $(tail -n 30 "$WORK/output")"
}

expect_translation() {
    local reply
    reply=$(curl -sS --noproxy '*' "$URL/v1/translate" -d '{"text": "The car is red.", "target_lang": "fr", "alignment": false}')
    [[ $reply == *voiture* ]] || stop "it does not translate: $reply"
    say "it translates: ${reply%%,\"sentences\"*}"
}

expect_clean_exit() {
    wait "$SERVER" || stop "it ended with status $?: $(tail -n 30 "$WORK/output")"
    SERVER=''
    say "it stops cleanly"
}
