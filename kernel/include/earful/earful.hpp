// All of earful. The optional libraries are included where their headers are installed, and need linking only if used.
#pragma once

#include "earful/backend.hpp"
#include "earful/blend.hpp"
#include "earful/bus.hpp"
#include "earful/clip.hpp"
#include "earful/clip_builder.hpp"
#include "earful/curve.hpp"
#include "earful/effect.hpp"
#include "earful/effects.hpp"
#include "earful/engine.hpp"
#include "earful/handles.hpp"
#include "earful/hrtf.hpp"
#include "earful/isa.hpp"
#include "earful/layout.hpp"
#include "earful/limits.hpp"
#include "earful/measure.hpp"
#include "earful/mixer.hpp"
#include "earful/occlusion.hpp"
#include "earful/propagation.hpp"
#include "earful/report.hpp"
#include "earful/rolloff.hpp"
#include "earful/scatter.hpp"
#include "earful/scene.hpp"
#include "earful/snapshot.hpp"
#include "earful/sound.hpp"
#include "earful/space.hpp"
#include "earful/stems.hpp"
#include "earful/stream.hpp"
#include "earful/swarm.hpp"

#if __has_include("earful/files.hpp")
#include "earful/files.hpp"
#endif
#if __has_include("earful/banks.hpp")
#include "earful/banks.hpp"
#endif
#if __has_include("earful/sofa.hpp")
#include "earful/sofa.hpp"
#endif
#if __has_include("earful/speakers.hpp")
#include "earful/speakers.hpp"
#endif
#if __has_include("earful/hearing.hpp")
#include "earful/hearing.hpp"
#endif
#if __has_include("earful/rooms.hpp")
#include "earful/rooms.hpp"
#endif
