#!/bin/sh
# Sidegraph's part of every git hook. `sidegraph init` copies this file into the git folder and fills in `sidegraph=`.
# Usage: sh sidegraph.sh NAME [git's arguments]. It exits 0, unless `pre-commit` finds a blocking rule.

sidegraph=

[ -d .sidegraph ] || exit 0
[ -x "$sidegraph" ] || sidegraph=$(command -v sidegraph) || exit 0
state=${GIT_DIR:-.git}
[ -d "$state" ] || state=$(git rev-parse --git-dir) || exit 0

# One sync at a time for each work tree. A request that arrives meanwhile makes it run once more.
refresh() {
    # After a plain redirection the worker would keep copies of git's pipes, and their reader would wait for it.
    exec >/dev/null 2>&1
    echo >"$state/sidegraph-wanted" || return
    read -r worker <"$state/sidegraph-worker" && kill -0 "$worker" && return
    # A script may delete the repository straight after a commit. In a small one the sync ends before git does.
    # In a large one (an index over 50 KB, some 500 files) it starts late, and not at all if the request is gone.
    large=$([ "$(wc -c <"$state/index")" -gt 50000 ] && echo yes)
    (
        [ -z "$large" ] || sleep 2
        while rm "$state/sidegraph-wanted"; do "$sidegraph" sync --quiet; done
        rm "$state/sidegraph-worker"
    ) &
    worker=$!
    echo "$worker" >"$state/sidegraph-worker"
    [ -z "$large" ] || return
    for _ in 1 2 3 4 5 6 7 8 9 10; do
        kill -0 "$worker" || return
        sleep 0.05 || return
    done
}

# Whether a later hook of the same rebase or cherry-pick will refresh.
more_to_come() {
    [ -d "$state/rebase-merge" ] || [ -d "$state/rebase-apply" ] || {
        [ -f "$state/sequencer/todo" ] && { read -r _ && read -r _; } <"$state/sequencer/todo"
    }
}

# A rebase that only fast-forwards ends with this checkout and rewrites nothing.
only_checkout() {
    ! more_to_come || git merge-base --is-ancestor ORIG_HEAD HEAD
}

# The old HEAD is all zeros in a new work tree, which may be a throw-away one.
switched() {
    case $1 in *[!0]*) [ "$3" = 1 ] && [ "$1" != "$2" ] ;; *) false ;; esac
}

# Exit status 1 also means a refusal or a crash, so only the verdict itself stops a commit.
blocked() {
    ! "$sidegraph" check --staged &&
        "$sidegraph" check --staged --json 2>/dev/null | grep -q '"verdict": *"blocked"'
}

add_trailers() {
    [ -f "$state/MERGE_HEAD" ] && return
    git diff --cached --quiet -- .sidegraph/records .sidegraph/events && return
    # Git gives up on an empty message. A trailer would make it commit.
    sed '/^. -\{24\} >8 -\{24\}$/,$d; /^Signed-off-by: /d' "$1" | git stripspace --strip-comments | grep -q . || return
    trailers=$("$sidegraph" trailers) && [ -n "$trailers" ] || return
    echo "$trailers" | tr -d '\r' | sed 's/: /:/; s/^/--trailer=/' |
        xargs git interpret-trailers --in-place --no-divider --where=end --if-exists=addIfDifferent "$1"
}

hook=$1
shift
exec </dev/null
case $hook in
    pre-commit) blocked && exit 1 ;;
    commit-msg) add_trailers "$1" ;;
    post-commit) more_to_come || refresh ;;
    post-checkout) switched "$@" && only_checkout && refresh ;;
    post-merge) refresh ;;
    post-rewrite) [ "$1" = amend ] || refresh ;;
esac
exit 0
