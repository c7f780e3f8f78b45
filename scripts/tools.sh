# Shared by the scripts: pinned tools, kept in a cache outside the checkout.
# shellcheck shell=bash
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools="${XDG_CACHE_HOME:-$HOME/.cache}/fencesim/tools"

# slow_tests would take .ci/run past its half hour, so scripts/test-slow runs them.
slow_tests=$(paste -sd '|' <<'EOF'
TestTheManualsCommands/tutorial.md/(node|python)
TestTheRecipeFor
TestAProgramHasAllThatAScenarioHas
TestAFileIsCheckedFromGoTest
TestCorrectWorkersHoldUnderEveryFault/(advisory|jobs)
TestThreeLanguagesShareOneLock
TestAProgramAndItsDesignBreakTheSameInvariants/Redlock
TestAWorkerThatReadsWorksAndWrites/s3
TestAWorkerThatReadsWorksAndWrites/(etcd|postgres)/LOCK:_true,_CHECK:_version
TestTheNodeExampleFailsAndItsTwinHolds
TestDeletingANodeWorkersVersionCheckChangesTheVerdict
TestANodeWorkerThatClaimsAJobAndChargesForIt
TestANodeWorkerThatReadsWorksAndWrites/pg
TestANodeWorkerThatReadsWorksAndWrites/ioredis/LOCK:_true,_CHECK:_version
TestNodeLibrariesRepeatWithAnyJobs/(node-redis|pg|fetch|anthropic|openai|grpc-js)
TestThePythonExampleFailsAndItsTwinHolds
TestAPythonWorkerThatClaimsAJobAndChargesForIt
TestAPythonWorkerThatReadsWorksAndWrites/postgres
TestAPythonAgentCallsItsModel/langgraph
EOF
)

# install_tool PACKAGE@VERSION puts that build of a Go command first on the PATH.
install_tool() {
	local package=${1%@*} dir
	dir="$tools/${package##*/}-${1##*@}"
	[ -x "$dir/${package##*/}" ] || GOBIN="$dir" go install "$1"
	PATH="$dir:$PATH"
}

install_linter() { install_tool github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0; }

# install_packages COMMAND:PACKAGE... installs the Debian package of each missing command.
install_packages() {
	local pair missing=() sudo=
	for pair; do command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}"); done
	[ ${#missing[@]} -gt 0 ] || return 0
	[ "$(id -u)" = 0 ] || sudo=sudo
	$sudo apt-get update -qq
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >/dev/null
}

# modules lists every Go module but client-go's adapter, which takes minutes to
# compile and is vetted and linted by scripts/test-clientgo.
modules() {
	find . -name node_modules -prune -o -name go.mod -not -path '*/testdata/*' -not -path './adapters/clientgo/*' \
		-exec dirname {} \; | sort
}

# install_node_modules installs what package-lock.json lists, unless that has been done.
install_node_modules() {
	local installed="$root/node_modules/.installed-from"
	cmp -s "$root/package-lock.json" "$installed" && return 0
	(cd "$root" && npm ci --ignore-scripts --no-audit --no-fund)
	cp "$root/package-lock.json" "$installed"
}

# install_conda NAME PACKAGE... makes an environment of conda-forge's packages at $tools/NAME, or brings it up to date.
install_conda() {
	local dir="$tools/$1"
	shift
	[ "$(cat "$dir/packages" 2>/dev/null)" = "$*" ] && return 0
	rm -rf "$dir"
	micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge "$@"
	echo "$*" >"$dir/packages"
}

# install_python_tools puts Python, pytest, ruff and mypy first on the PATH.
install_python_tools() {
	install_conda python-tools python=3.11 pytest=9.1.1 ruff=0.16.9 mypy=2.3.0
	PATH="$tools/python-tools/bin:$PATH"
}

# install_python VERSION [LIBRARY] puts a python3 with the client libraries that the tests use first on the PATH.
# LIBRARY is left out.
install_python() {
	local libraries psycopg=3.3
	[ "$1" != 3.13 ] || psycopg=3.2
	mapfile -t libraries < <(printf '%s\n' redis-py=7.4 asyncpg=0.31 psycopg2=2.9 psycopg=$psycopg sqlalchemy=2 greenlet \
		requests=2 httpx=0.28 aiohttp=3 boto3=1 openai=2 anthropic=1 langgraph=1 uvloop gevent | grep -v "^${2:-}=")
	install_conda "python-$1" "python=$1" "${libraries[@]}"
	mkdir -p "$tools/python-$1/alone" # its other programs, such as pg_config, must not hide the system's
	ln -sf ../bin/python3 "$tools/python-$1/alone/python3"
	PATH="$tools/python-$1/alone:$PATH"
}
