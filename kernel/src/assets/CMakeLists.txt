target_sources(earful_kernel PRIVATE
  clip.cpp
  clip_builder.cpp
  curve.cpp
  envelope.cpp
  polarity.cpp
  rolloff.cpp
  screen.cpp
  speaker_map.cpp
  swarm_grid.cpp)
