#!/usr/bin/env bash
# The first step of action.yml: takes the simrun that it is given, or builds one, and outputs its path.
# It changes nothing for the job's later steps, which rules out actions/setup-go.
set -euo pipefail

refuse() {
  echo "fencesim: $1" >&2
  exit 2
}

fetch() { curl --fail --silent --show-error --location --retry 3 --output "$1" "$2"; }

# download_go puts the Go that go.mod names on the PATH of this script alone.
download_go() {
  local version os arch folder
  version=$(awk '$1 == "go" { sub(/\r/, ""); print $2 }' "$GITHUB_ACTION_PATH/go.mod")
  case $RUNNER_OS in
    macOS) os=darwin ;;
    Windows) os=windows ;;
    *) os=linux ;;
  esac
  case $RUNNER_ARCH in
    X64) arch=amd64 ;;
    ARM64) arch=arm64 ;;
    *) refuse "cannot download Go for $RUNNER_ARCH; install it in an earlier step, or set the input simrun" ;;
  esac
  folder=$(mktemp -d "$RUNNER_TEMP/go.XXXXXX")
  cd "$folder"
  if [ $os = windows ]; then
    fetch go.zip "https://go.dev/dl/go$version.$os-$arch.zip"
    unzip -q go.zip
  else
    fetch go.tgz "https://go.dev/dl/go$version.$os-$arch.tar.gz"
    tar -xzf go.tgz
  fi
  unset GOROOT
  PATH=$PWD/go/bin:$PATH
}

if [ -n "$SIMRUN" ]; then
  if [ -f "$SIMRUN" ]; then
    simrun=$SIMRUN
  else
    simrun=$(type -P -- "$SIMRUN") || refuse "the input simrun is no file in the workspace, and no command on the PATH"
  fi
  [ -x "$simrun" ] || refuse "the input simrun is not executable; a downloaded artifact needs chmod +x"
  # The gate may run in another folder.
  simrun=$(cd -- "$(dirname -- "$simrun")" && pwd)/$(basename -- "$simrun")
else
  if [ "$SETUP_GO" = true ]; then
    export GOTOOLCHAIN=auto # with which any Go since 1.21 fetches the one that it needs
    go -C "$GITHUB_ACTION_PATH" list -m >/dev/null 2>&1 || download_go
  fi
  command -v go >/dev/null || refuse "there is no Go to build simrun with; set the input simrun, or setup-go to true"
  # Building from the action's own checkout ties simrun's version to the action's.
  simrun=$RUNNER_TEMP/simrun
  go build -C "$GITHUB_ACTION_PATH" -o "$simrun" ./cmd/simrun
fi
echo "path=$simrun" >>"$GITHUB_OUTPUT"
