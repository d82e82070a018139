#!/bin/bash
# Makes the files in more/ with ffmpeg, a peer that knows each format's channel order. The tests do not run this.
# As in expected.tsv, channel n holds a sine of 500(n+1) Hz at amplitude 0.5, and the LFE channel 60 Hz.
set -euo pipefail
mkdir -p "$(dirname "$0")/more" && cd "$(dirname "$0")/more"

encode() { ffmpeg -v error -y -f lavfi -i "$1" -bitexact "${@:2}"; }
tones() { # layout, seconds, a frequency for each channel
    local sines
    sines=$(printf '0.5*sin(2*PI*%s*t)|' "${@:3}")
    echo "aevalsrc=${sines%|}:c=$1:s=48000:d=$2"
}
surround() { # layout, a frequency for each channel
    encode "$(tones "$1" 0.2 "${@:2}")" -c:a libvorbis "channels-$(($# - 1)).ogg"
    encode "$(tones "$1" 0.2 "${@:2}")" -c:a libopus -mapping_family 1 "channels-$(($# - 1)).opus"
}

surround 3.0 500 1000 1500
surround quad 500 1000 1500 2000
surround 5.0 500 1000 1500 2000 2500
surround 6.1 500 1000 1500 60 2500 3000 3500
surround 7.1 500 1000 1500 60 2500 3000 3500 4000
encode "$(tones 5.1 0.2 500 1000 1500 2000 2500 3000)" -c:a libopus -mapping_family 255 unplaced-6.opus

# Two seconds whose first frames are far larger than the rest, so that a guess at the length falls short.
burst="aevalsrc=if(lt(t\,0.1)\,random(0)-0.5\,0.5*sin(2*PI*500*t)):s=44100:d=2"
encode "$burst" -q:a 4 -write_xing 0 no-xing.mp3
encode "$burst" -q:a 4 -c:a libmp3lame mp3-inside.wav
encode "$burst" -b:a 32k layer-2.mp2

encode "$(tones mono 0.2 500)" -metadata LOOPSTART=960 -metadata LOOPLENGTH=4800 loop-tags.ogg
encode "$(tones mono 0.2 500)" -metadata LoopStart=960 -metadata LoopEnd=5760 loop-tags.opus

for seconds in 3 7; do
    encode "aevalsrc=0.4*sin(2*PI*(200+150*t)*t)|0.4*sin(2*PI*(400+150*t)*t)+0.1*random(0):s=48000:d=$seconds" \
        -c:a libopus -b:a 64k -vbr off "sweep-${seconds}s.opus"
done
