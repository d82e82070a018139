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

# write_packages PREFIX: CMake packages such as vcpkg and Conan give, for the libraries to which Debian gives none.
write_packages() {
    while read -r package target library include; do
        mkdir -p "$1/lib/cmake/$package"
        cat >>"$1/lib/cmake/$package/${package}Config.cmake" <<END
add_library($target UNKNOWN IMPORTED)
set_target_properties($target PROPERTIES
  IMPORTED_LOCATION $(cc -print-file-name="lib$library.so") INTERFACE_INCLUDE_DIRECTORIES /usr/include/$include)
END
    done <<END
SndFile SndFile::sndfile sndfile
Ogg Ogg::ogg ogg
Vorbis Vorbis::vorbis vorbis
Vorbis Vorbis::vorbisenc vorbisenc
Opus Opus::opus opus opus
mysofa mysofa::mysofa-shared mysofa
portaudio portaudio portaudio
END
    printf 'set(PACKAGE_VERSION 1.2)\nset(PACKAGE_VERSION_COMPATIBLE TRUE)\n' >"$1/lib/cmake/SndFile/SndFileConfigVersion.cmake"
}
