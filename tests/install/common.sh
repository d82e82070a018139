# Sourced by the checks beside it: a scratch folder, and no way to reach the machine's own sound system.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

echo 'pcm.unused { type hw card 99 }' >"$scratch/alsa.conf"
export ALSA_CONFIG_PATH=$scratch/alsa.conf PULSE_SERVER=unix:$scratch/none JACK_DEFAULT_SERVER=earful-test JACK_NO_START_SERVER=1
export DBUS_SESSION_BUS_ADDRESS=unix:path=$scratch/none DBUS_SYSTEM_BUS_ADDRESS=unix:path=$scratch/none

fail() {
    echo "$0: $*" >&2
    exit 1
}
