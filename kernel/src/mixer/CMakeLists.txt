target_sources(earful_kernel PRIVATE
  binaural_mixer.cpp
  block_mixer.cpp
  bus_graph.cpp
  gather.cpp
  mixer.cpp
  sinc_bank.cpp
  track_fader.cpp
  track_filter.cpp
  track_high_pass.cpp
  track_pool.cpp
  track_reader.cpp
  track_routes.cpp
  track_sender.cpp
  track_summer.cpp)
