target_sources(earful_kernel PRIVATE
  dispatch.cpp
  scalar_audio.cpp
  scalar_binaural.cpp
  scalar_effects.cpp
  scalar_space.cpp)
