target_sources(earful_kernel PRIVATE
  clip.cpp
  curve.cpp
  rolloff.cpp
  screen.cpp
  speaker_map.cpp
  swarm_grid.cpp)
