# Shared by the scripts that show a library's bug in real time: the library's own worker, with the plain
# toolchain or Node, runs against a real server on loopback. A script exits 0 if the bug shows.
# shellcheck shell=bash
set -euo pipefail
script=$(realpath "$0")
library=$(dirname "$(dirname "$script")")
root=$(dirname "$(dirname "$library")")

# begin SERVER starts this script again beside that server, and builds the worker and the proxy.
begin() {
	[ -n "${CONFIRM_SERVER:-}" ] || CONFIRM_SERVER=$1 exec "$root/conformance/run.sh" "$1" -- "$script"
	work=$(mktemp -d)
	declare -gA pids=()
	trap 'kill -KILL "${pids[@]}" 2>/dev/null || true; rm -rf "$work"' EXIT
	if [ -e "$library/go.mod" ]; then go -C "$library" build -o "$work/worker" .; else install_node_worker; fi
	go -C "$root" build -o "$work/proxy" ./internal/tests/libraries/proxy
	: >"$work/log"
	began=${EPOCHREALTIME/./}
}

# install_node_worker installs the release of the library's last row. It uses the node on the PATH.
install_node_worker() {
	local specs
	read -ra specs < <(tail -n 1 "$library/rows.tsv" | cut -f 2)
	npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$work" "${specs[@]}"
	cp "$library"/worker.?js "$work"
	printf '#!/bin/sh\nexec node "%s"\n' "$work"/worker.?js >"$work/worker"
	chmod +x "$work/worker"
}

# say WHO TEXT prints a line with its time, and keeps it in the log.
say() {
	local ms=$(((${EPOCHREALTIME/./} - began) / 1000))
	printf '%3d.%03ds  %s %s\n' $((ms / 1000)) $((ms % 1000)) "$1" "$2" | tee -a "$work/log"
}

# start NAME COMMAND... runs a command in the background, and says what it prints.
start() {
	local name=$1
	shift
	"$@" > >(while IFS= read -r line; do say "$name" "$line"; done) 2>&1 &
	pids[$name]=$!
	disown
}

# start_worker NAME VARIABLE=VALUE...
start_worker() { start "$1" env "${@:2}" "$work/worker"; }

# start_proxy ADDRESS FLAG... sets $proxy to the address of a proxy for that server.
start_proxy() {
	start proxy "$work/proxy" -to "$@"
	await "proxy 127"
	# shellcheck disable=SC2034 # the scripts use it
	proxy=$(awk '$2 == "proxy" { print $3; exit }' "$work/log")
}

cut_off() {
	kill -STOP "${pids[proxy]}"
	say proxy "stops carrying bytes"
}

reconnect() {
	kill -CONT "${pids[proxy]}"
	say proxy "carries bytes again"
}

# await TEXT waits a minute at most for a line of the log.
await() {
	local deadline=$((SECONDS + 60))
	until grep -qE "$1" "$work/log"; do
		((SECONDS < deadline)) || { echo "not confirmed: nothing said \"$1\"" && exit 1; }
		sleep 0.05
	done
}

# confirm_overlap BEGINS ENDS requires one holder's first line to come over a second before the other's last.
confirm_overlap() {
	await "$1"
	await "$2"
	awk -v begins="$1" -v ends="$2" '
		$0 ~ begins && !from { from = $1 + 0 }
		$0 ~ ends && !to { to = $1 + 0 }
		END {
			if (to - from <= 1) { print "not confirmed"; exit 1 }
			printf "confirmed: two holders for %.1f s\n", to - from
		}' "$work/log"
}
