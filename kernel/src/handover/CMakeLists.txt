target_sources(earful_kernel PRIVATE
  ring.cpp
  ring_playback.cpp)
