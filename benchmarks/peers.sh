#!/usr/bin/env bash
# Installs the named peers, each in an environment of its own, since their dependencies conflict.
set -euo pipefail

for peer in "$@"; do
    case $peer in
        bertopic) packages=(torch==2.13.0 bertopic) ;;
        infinity) packages=(torch==2.13.0 'infinity-emb[server,torch]==0.0.78') ;;
        litellm) packages=('litellm[proxy]') ;;
    esac
    venv=.venv-peers/$peer
    [ -e "$venv/.done" ] && continue
    "${PYTHON:-python3}" -m venv "$venv"
    "$venv/bin/pip" install --quiet "${packages[@]}"
    touch "$venv/.done"
done
