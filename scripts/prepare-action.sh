#!/usr/bin/env bash
# Builds Fairgreen where GitHub put the Action, and tries to get a sandbox. Verdicts hold without one.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ "${FAIRGREEN_IS_BUILT:-}" != true ]; then
  npm ci --include=dev --ignore-scripts --no-audit --no-fund
  node scripts/build.mjs
  # What is left goes into the cache.
  npm prune --omit=dev --ignore-scripts --no-audit --no-fund
fi

has_sandbox() { bwrap --ro-bind / / --unshare-net true 2>/dev/null; }

# Only a machine that is thrown away after the job is changed.
if [ "${RUNNER_OS:-}" = Linux ] && [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] && ! has_sandbox; then
  command -v bwrap >/dev/null || { sudo -n apt-get update -qq && sudo -n apt-get install -y -qq bubblewrap; } || true
  # Ubuntu 24.04 keeps user namespaces from programs that have no AppArmor profile.
  has_sandbox || sudo -n sysctl -qw kernel.apparmor_restrict_unprivileged_userns=0 || true
fi
